about: Under HAMi one pod cannot pull its image and one keeps crashing. Only the records tell. No one else can have these halves.
expect:
- query: sum by (team) (owner:labelgraft_gpus:held)
  gives: {'{team="red"}': 0.5, '{team="blue"}': 0.5}
- query: sum(node:labelgraft_gpus:free)
  gives: {'{}': 0}
variants:
- about: The same under Volcano.
  replace:
  - [hami.io/node-nvidia-register, volcano.sh/node-vgpu-register]
  - [hami.io/vgpu-devices-allocated, volcano.sh/vgpu-ids-new]
  - [nvidia.com/gpumem, volcano.sh/vgpu-memory]
  - [nvidia.com/gpu, volcano.sh/vgpu-number]
  - [nvidia_com_gpumem, volcano_sh_vgpu_memory]
  - [nvidia_com_gpu, volcano_sh_vgpu_number]
- about: A pod that is being deleted keeps its half until it is gone.
  patch: {Pod/b: {metadata: {deletionTimestamp: '1970-01-01T00:01:00Z'}}}
- about: The pod that never started has no record, so the rest of the card is not free.
  patch: {Pod/a: {metadata: {annotations: null}}}
  alerts: [GpuExporterNamesNoPods]
  expect:
  - {query: 'sum by (gpu, pod, sharing) (labelgraft_gpu_share)', gives: {'{gpu="0", pod="b", sharing="vgpu"}': 0.5, '{gpu="0", sharing="unknown"}': 0.5}}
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
      annotations: {hami.io/node-nvidia-register: '[{"id": "GPU-00000000-1111-2222-3333-444455556666", "count": 10, "devmem": 81920, "devcore": 100, "mode": "hami-core",
          "health": true}]'}
    status:
      capacity: {nvidia.com/gpu: '10'}
      allocatable: {nvidia.com/gpu: '10'}
      conditions:
      - {type: Ready, status: 'True'}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: a
      namespace: red
      uid: pod-a
      creationTimestamp: '1970-01-01T00:00:00Z'
      annotations: {hami.io/vgpu-devices-allocated: 'GPU-00000000-1111-2222-3333-444455556666,NVIDIA,40960,0:;'}
    spec:
      nodeName: n1
      containers:
      - name: main
        resources:
          limits: {nvidia.com/gpu: '1', nvidia.com/gpumem: '40960'}
          requests: {nvidia.com/gpu: '1', nvidia.com/gpumem: '40960'}
    status:
      phase: Pending
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          waiting: {reason: ImagePullBackOff}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: b
      namespace: blue
      uid: pod-b
      creationTimestamp: '1970-01-01T00:00:00Z'
      annotations: {hami.io/vgpu-devices-allocated: 'GPU-00000000-1111-2222-3333-444455556666,NVIDIA,40960,0:;'}
    spec:
      nodeName: n1
      containers:
      - name: main
        resources:
          limits: {nvidia.com/gpu: '1', nvidia.com/gpumem: '40960'}
          requests: {nvidia.com/gpu: '1', nvidia.com/gpumem: '40960'}
    status:
      phase: Running
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          waiting: {reason: CrashLoopBackOff}
        restartCount: 40
        lastState:
          terminated: {exitCode: 1, startedAt: '1970-01-01T00:00:00Z', finishedAt: '1970-01-01T00:00:00Z'}
  dcgm: |
    # TYPE DCGM_FI_DEV_GPU_UTIL gauge
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 0
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 60
  ksm: |
    # TYPE kube_namespace_created gauge
    kube_namespace_created{namespace="red"} 0
    # TYPE kube_node_status_capacity gauge
    kube_node_status_capacity{node="n1",resource="nvidia_com_gpu",unit="integer"} 10
    # TYPE kube_node_status_allocatable gauge
    kube_node_status_allocatable{node="n1",resource="nvidia_com_gpu",unit="integer"} 10
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
    # TYPE kube_pod_created gauge
    kube_pod_created{namespace="red",pod="a",uid="pod-a"} 0
    kube_pod_created{namespace="blue",pod="b",uid="pod-b"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="a",uid="pod-a"} 1
    kube_pod_start_time{namespace="blue",pod="b",uid="pod-b"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="a",uid="pod-a",container="main",node="n1",resource="nvidia_com_gpu",unit="integer"} 1
    kube_pod_container_resource_requests{namespace="red",pod="a",uid="pod-a",container="main",node="n1",resource="nvidia_com_gpumem",unit="integer"} 40960
    kube_pod_container_resource_requests{namespace="blue",pod="b",uid="pod-b",container="main",node="n1",resource="nvidia_com_gpu",unit="integer"} 1
    kube_pod_container_resource_requests{namespace="blue",pod="b",uid="pod-b",container="main",node="n1",resource="nvidia_com_gpumem",unit="integer"} 40960
