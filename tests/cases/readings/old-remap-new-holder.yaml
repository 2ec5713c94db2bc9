about: A remap was pending before the exporter fell silent. It has not hit the pod that came later.
alerts: [GpuMemoryFault, GpuNodeUnreported]
expect:
- query: sum by (alertname) (group by (alertname) (ALERTS{alertstate="firing", alertname=~"Gpu.*"}))
  gives: {'{alertname="GpuMemoryFault"}': 1}
phases:
- minutes: 5
  objects:
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: red
      uid: nsred
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {team: red}
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, uid: n1, creationTimestamp: '1970-01-01T00:00:00Z'}
    status:
      capacity: {nvidia.com/gpu: '1'}
      allocatable: {nvidia.com/gpu: '1'}
      conditions:
      - {type: Ready, status: 'True'}
  dcgm: |
    # TYPE DCGM_FI_DEV_GPU_UTIL gauge
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 0
    # TYPE DCGM_FI_PROF_PIPE_TENSOR_ACTIVE gauge
    DCGM_FI_PROF_PIPE_TENSOR_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 0
    # TYPE DCGM_FI_PROF_DRAM_ACTIVE gauge
    DCGM_FI_PROF_DRAM_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 0
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 60
    # TYPE DCGM_FI_DEV_POWER_MGMT_LIMIT gauge
    DCGM_FI_DEV_POWER_MGMT_LIMIT{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 400
    # TYPE DCGM_FI_DEV_ROW_REMAP_PENDING gauge
    DCGM_FI_DEV_ROW_REMAP_PENDING{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 1
  ksm: |
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
- minutes: 65
  objects:
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: red
      uid: nsred
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {team: red}
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, uid: n1, creationTimestamp: '1970-01-01T00:00:00Z'}
    status:
      capacity: {nvidia.com/gpu: '1'}
      allocatable: {nvidia.com/gpu: '1'}
      conditions:
      - {type: Ready, status: 'True'}
  dcgm: ''
  ksm: |
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
- minutes: 4
  objects:
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: red
      uid: nsred
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {team: red}
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, uid: n1, creationTimestamp: '1970-01-01T00:00:00Z'}
    status:
      capacity: {nvidia.com/gpu: '1'}
      allocatable: {nvidia.com/gpu: '1'}
      conditions:
      - {type: Ready, status: 'True'}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: late
      namespace: red
      uid: Podlate
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {}
      annotations: {}
    spec:
      containers:
      - name: main
        resources:
          limits: {nvidia.com/gpu: '1'}
          requests: {nvidia.com/gpu: '1'}
      nodeName: n1
    status:
      phase: Running
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          running: {startedAt: '1970-01-01T00:00:00Z'}
  dcgm: |
    # TYPE DCGM_FI_DEV_GPU_UTIL gauge
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="late",container="main"} 100
    # TYPE DCGM_FI_PROF_PIPE_TENSOR_ACTIVE gauge
    DCGM_FI_PROF_PIPE_TENSOR_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="late",container="main"} 0.4
    # TYPE DCGM_FI_PROF_DRAM_ACTIVE gauge
    DCGM_FI_PROF_DRAM_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="late",container="main"} 0.3
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="late",container="main"} 350
    # TYPE DCGM_FI_DEV_POWER_MGMT_LIMIT gauge
    DCGM_FI_DEV_POWER_MGMT_LIMIT{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="late",container="main"} 400
    # TYPE DCGM_FI_DEV_ROW_REMAP_PENDING gauge
    DCGM_FI_DEV_ROW_REMAP_PENDING{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="late",container="main"} 1
  ksm: |
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
