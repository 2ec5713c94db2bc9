about: A job hangs on two cards that HAMi has given it whole.
alerts: [GpuWorkloadHung]
expect:
- query: sum by (alertname) (group by (alertname) (ALERTS{alertstate="firing", alertname=~"Gpu.*"}))
  gives: {'{alertname="GpuWorkloadHung"}': 1}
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
    metadata:
      name: n1
      uid: n1
      creationTimestamp: '1970-01-01T00:00:00Z'
      annotations: {hami.io/node-nvidia-register: 'GPU-00000000-1111-2222-3333-444455556666,10,81920,100,NVIDIA-NVIDIA A100-SXM4-80GB,0,true:GPU-00000001-1111-2222-3333-444455556666,10,81920,100,NVIDIA-NVIDIA
          A100-SXM4-80GB,0,true:'}
    status:
      capacity: {nvidia.com/gpu: '20'}
      allocatable: {nvidia.com/gpu: '20'}
      conditions:
      - {type: Ready, status: 'True'}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: a
      namespace: red
      uid: Poda
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {}
      annotations: {hami.io/vgpu-devices-allocated: 'GPU-00000000-1111-2222-3333-444455556666,NVIDIA,81920,100:;', hami.io/vgpu-node: n1, hami.io/bind-phase: success}
      ownerReferences:
      - {apiVersion: batch/v1, kind: Job, name: j, uid: Jobj, controller: true}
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
  - apiVersion: v1
    kind: Pod
    metadata:
      name: b
      namespace: red
      uid: Podb
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {}
      annotations: {hami.io/vgpu-devices-allocated: 'GPU-00000001-1111-2222-3333-444455556666,NVIDIA,81920,100:;', hami.io/vgpu-node: n1, hami.io/bind-phase: success}
      ownerReferences:
      - {apiVersion: batch/v1, kind: Job, name: j, uid: Jobj, controller: true}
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
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 100
    DCGM_FI_DEV_GPU_UTIL{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 100
    # TYPE DCGM_FI_PROF_PIPE_TENSOR_ACTIVE gauge
    DCGM_FI_PROF_PIPE_TENSOR_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 0.4
    DCGM_FI_PROF_PIPE_TENSOR_ACTIVE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 0.4
    # TYPE DCGM_FI_PROF_DRAM_ACTIVE gauge
    DCGM_FI_PROF_DRAM_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 0.3
    DCGM_FI_PROF_DRAM_ACTIVE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 0.3
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 350
    DCGM_FI_DEV_POWER_USAGE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 350
    # TYPE DCGM_FI_DEV_POWER_MGMT_LIMIT gauge
    DCGM_FI_DEV_POWER_MGMT_LIMIT{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 400
    DCGM_FI_DEV_POWER_MGMT_LIMIT{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 400
  ksm: |
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
- minutes: 14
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
    metadata:
      name: n1
      uid: n1
      creationTimestamp: '1970-01-01T00:00:00Z'
      annotations: {hami.io/node-nvidia-register: 'GPU-00000000-1111-2222-3333-444455556666,10,81920,100,NVIDIA-NVIDIA A100-SXM4-80GB,0,true:GPU-00000001-1111-2222-3333-444455556666,10,81920,100,NVIDIA-NVIDIA
          A100-SXM4-80GB,0,true:'}
    status:
      capacity: {nvidia.com/gpu: '20'}
      allocatable: {nvidia.com/gpu: '20'}
      conditions:
      - {type: Ready, status: 'True'}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: a
      namespace: red
      uid: Poda
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {}
      annotations: {hami.io/vgpu-devices-allocated: 'GPU-00000000-1111-2222-3333-444455556666,NVIDIA,81920,100:;', hami.io/vgpu-node: n1, hami.io/bind-phase: success}
      ownerReferences:
      - {apiVersion: batch/v1, kind: Job, name: j, uid: Jobj, controller: true}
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
  - apiVersion: v1
    kind: Pod
    metadata:
      name: b
      namespace: red
      uid: Podb
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {}
      annotations: {hami.io/vgpu-devices-allocated: 'GPU-00000001-1111-2222-3333-444455556666,NVIDIA,81920,100:;', hami.io/vgpu-node: n1, hami.io/bind-phase: success}
      ownerReferences:
      - {apiVersion: batch/v1, kind: Job, name: j, uid: Jobj, controller: true}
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
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 100
    DCGM_FI_DEV_GPU_UTIL{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 100
    # TYPE DCGM_FI_PROF_PIPE_TENSOR_ACTIVE gauge
    DCGM_FI_PROF_PIPE_TENSOR_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 0
    DCGM_FI_PROF_PIPE_TENSOR_ACTIVE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 0
    # TYPE DCGM_FI_PROF_DRAM_ACTIVE gauge
    DCGM_FI_PROF_DRAM_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 0
    DCGM_FI_PROF_DRAM_ACTIVE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 0
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 90
    DCGM_FI_DEV_POWER_USAGE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 90
    # TYPE DCGM_FI_DEV_POWER_MGMT_LIMIT gauge
    DCGM_FI_DEV_POWER_MGMT_LIMIT{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 400
    DCGM_FI_DEV_POWER_MGMT_LIMIT{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 400
  ksm: |
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
