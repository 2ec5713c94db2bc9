about: OpenShift's slicer cuts an instance for a pod, under its own resource. The exporter names no pod.
expect:
- query: sum(node:labelgraft_cards:free)
  gives: {'{}': 0}
- query: sum(labelgraft_gpu_busy{pod="", sharing!="unknown"} > 0)
  gives: {}
- query: sum by (pod) (labelgraft_gpu_unplaced)
  gives: {'{pod="a"}': 1}
alerts: [GpuExporterNamesNoPods]
variants:
- about: The instances that it offers overlap, so how many are free cannot be told.
  expect: [{query: 'labelgraft_node_free_devices', gives: {}}]
phases:
- minutes: 8
  objects:
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: blue
      uid: namespace-blue
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {team: blue}
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: red
      uid: namespace-red
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {team: red}
  - apiVersion: v1
    kind: Node
    metadata:
      name: n1
      uid: node-n1
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {nvidia.com/mig.strategy: mixed}
    status:
      capacity: {mig.das.com/3g.40gb: '2', mig.das.com/1g.10gb: '7'}
      allocatable: {mig.das.com/3g.40gb: '2', mig.das.com/1g.10gb: '7'}
      conditions:
      - {type: Ready, status: 'True'}
  - apiVersion: v1
    kind: Pod
    metadata: {name: a, namespace: red, uid: pod-a, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      nodeName: n1
      containers:
      - name: main
        resources:
          limits: {mig.das.com/3g.40gb: '1'}
          requests: {mig.das.com/3g.40gb: '1'}
    status:
      phase: Running
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          running: {startedAt: '1970-01-01T00:00:00Z'}
  dcgm: |
    # TYPE DCGM_FI_PROF_GR_ENGINE_ACTIVE gauge
    DCGM_FI_PROF_GR_ENGINE_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",GPU_I_PROFILE="3g.40gb",GPU_I_ID="1"} 0.8
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",GPU_I_PROFILE="3g.40gb",GPU_I_ID="1"} 210
  ksm: |
    # TYPE kube_namespace_created gauge
    kube_namespace_created{namespace="red"} 0
    # TYPE kube_node_status_capacity gauge
    kube_node_status_capacity{node="n1",resource="mig_das_com_3g_40gb",unit="integer"} 2
    kube_node_status_capacity{node="n1",resource="mig_das_com_1g_10gb",unit="integer"} 7
    # TYPE kube_node_status_allocatable gauge
    kube_node_status_allocatable{node="n1",resource="mig_das_com_3g_40gb",unit="integer"} 2
    kube_node_status_allocatable{node="n1",resource="mig_das_com_1g_10gb",unit="integer"} 7
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
    # TYPE kube_pod_created gauge
    kube_pod_created{namespace="red",pod="a",uid="pod-a"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="a",uid="pod-a"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="a",uid="pod-a",container="main",node="n1",resource="mig_das_com_3g_40gb",unit="integer"} 1
