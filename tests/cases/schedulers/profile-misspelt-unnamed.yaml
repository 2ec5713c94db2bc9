about: The exporter calls a 7g.80gb instance 7g.79gb, and does not name its pod. The card is not free.
expect:
- query: sum(node:labelgraft_gpus:free)
  gives: {'{}': 0}
- query: sum by (pod) (labelgraft_gpu_unplaced)
  gives: {'{pod="a"}': 1}
alerts: [GpuExporterNamesNoPods]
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
      capacity: {nvidia.com/mig-7g.80gb: '1'}
      allocatable: {nvidia.com/mig-7g.80gb: '1'}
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
          limits: {nvidia.com/mig-7g.80gb: '1'}
          requests: {nvidia.com/mig-7g.80gb: '1'}
    status:
      phase: Running
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          running: {startedAt: '1970-01-01T00:00:00Z'}
  dcgm: |
    # TYPE DCGM_FI_PROF_GR_ENGINE_ACTIVE gauge
    DCGM_FI_PROF_GR_ENGINE_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",GPU_I_PROFILE="7g.79gb",GPU_I_ID="0"} 0.9
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",GPU_I_PROFILE="7g.79gb",GPU_I_ID="0"} 210
  ksm: |
    # TYPE kube_namespace_created gauge
    kube_namespace_created{namespace="red"} 0
    # TYPE kube_node_status_capacity gauge
    kube_node_status_capacity{node="n1",resource="nvidia_com_mig_7g_80gb",unit="integer"} 1
    # TYPE kube_node_status_allocatable gauge
    kube_node_status_allocatable{node="n1",resource="nvidia_com_mig_7g_80gb",unit="integer"} 1
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
    # TYPE kube_pod_created gauge
    kube_pod_created{namespace="red",pod="a",uid="pod-a"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="a",uid="pod-a"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="a",uid="pod-a",container="main",node="n1",resource="nvidia_com_mig_7g_80gb",unit="integer"} 1
