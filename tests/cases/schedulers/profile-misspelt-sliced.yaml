about: The exporter calls 1g.12gb instances 1g.11gb. Two teams share a time-sliced one, and it names one of them.
expect:
- query: sum by (team) (owner:labelgraft_gpus:held)
  gives: {}
- query: sum(node:labelgraft_gpus:unbilled)
  gives: {'{}': 0.143}
- query: sum by (pod) (labelgraft_gpu_unplaced)
  gives: {'{pod="b"}': 1}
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
      labels: {nvidia.com/mig.strategy: mixed, nvidia.com/mig-1g.12gb.sharing-strategy: time-slicing, nvidia.com/mig-1g.12gb.replicas: '4'}
    status:
      capacity: {nvidia.com/mig-1g.12gb: '8'}
      allocatable: {nvidia.com/mig-1g.12gb: '8'}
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
          limits: {nvidia.com/mig-1g.12gb: '1'}
          requests: {nvidia.com/mig-1g.12gb: '1'}
    status:
      phase: Running
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          running: {startedAt: '1970-01-01T00:00:00Z'}
  - apiVersion: v1
    kind: Pod
    metadata: {name: b, namespace: blue, uid: pod-b, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      nodeName: n1
      containers:
      - name: main
        resources:
          limits: {nvidia.com/mig-1g.12gb: '1'}
          requests: {nvidia.com/mig-1g.12gb: '1'}
    status:
      phase: Running
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          running: {startedAt: '1970-01-01T00:00:00Z'}
  dcgm: |
    # TYPE DCGM_FI_PROF_GR_ENGINE_ACTIVE gauge
    DCGM_FI_PROF_GR_ENGINE_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA H100 NVL",Hostname="n1",GPU_I_PROFILE="1g.11gb",GPU_I_ID="7",namespace="red",pod="a",container="main"} 0.9
    DCGM_FI_PROF_GR_ENGINE_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA H100 NVL",Hostname="n1",GPU_I_PROFILE="1g.11gb",GPU_I_ID="8"} 0
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA H100 NVL",Hostname="n1",GPU_I_PROFILE="1g.11gb",GPU_I_ID="7",namespace="red",pod="a",container="main"} 210
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA H100 NVL",Hostname="n1",GPU_I_PROFILE="1g.11gb",GPU_I_ID="8"} 210
  ksm: |
    # TYPE kube_namespace_created gauge
    kube_namespace_created{namespace="red"} 0
    # TYPE kube_node_status_capacity gauge
    kube_node_status_capacity{node="n1",resource="nvidia_com_mig_1g_12gb",unit="integer"} 8
    # TYPE kube_node_status_allocatable gauge
    kube_node_status_allocatable{node="n1",resource="nvidia_com_mig_1g_12gb",unit="integer"} 8
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
    # TYPE kube_pod_created gauge
    kube_pod_created{namespace="red",pod="a",uid="pod-a"} 0
    kube_pod_created{namespace="blue",pod="b",uid="pod-b"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="a",uid="pod-a"} 1
    kube_pod_start_time{namespace="blue",pod="b",uid="pod-b"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="a",uid="pod-a",container="main",node="n1",resource="nvidia_com_mig_1g_12gb",unit="integer"} 1
    kube_pod_container_resource_requests{namespace="blue",pod="b",uid="pod-b",container="main",node="n1",resource="nvidia_com_mig_1g_12gb",unit="integer"} 1
