about: Koordinator offers 100 of gpu.shared for each card. They are no time slices, and a pod has one whole card.
expect:
- query: sum by (gpu, pod) (labelgraft_gpu_share)
  gives: {'{gpu="0", pod="a"}': 1, '{gpu="1"}': 1}
- query: sum by (team) (owner:labelgraft_gpus:held)
  gives: {'{team="red"}': 1}
- query: sum by (pod) (labelgraft_gpu_unplaced)
  gives: {}
variants:
- about: Another pod has a part of the second card, so no card is free for a new pod.
  add:
  - apiVersion: v1
    kind: Pod
    metadata: {name: b, namespace: blue, annotations: {scheduling.koordinator.sh/device-allocated: '{"gpu": [{"minor": 1}]}'}}
    spec: {nodeName: n1, containers: [{name: main, resources: {limits: {koordinator.sh/gpu: 25}}}]}
    status: {phase: Running}
  expect:
  - query: sum by (resource) (labelgraft_node_free_devices)
    gives: {'{resource="nvidia_com_gpu"}': 0, '{resource="koordinator_sh_gpu_shared"}': 0}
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
    metadata: {name: n1, uid: node-n1, creationTimestamp: '1970-01-01T00:00:00Z'}
    status:
      capacity: {nvidia.com/gpu: '2', koordinator.sh/gpu: '200', koordinator.sh/gpu-core: '200', koordinator.sh/gpu-memory-ratio: '200', koordinator.sh/gpu.shared: '200'}
      allocatable: {nvidia.com/gpu: '2', koordinator.sh/gpu: '200', koordinator.sh/gpu-core: '200', koordinator.sh/gpu-memory-ratio: '200', koordinator.sh/gpu.shared: '200'}
      conditions:
      - {type: Ready, status: 'True'}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: a
      namespace: red
      uid: pod-a
      creationTimestamp: '1970-01-01T00:00:00Z'
      annotations: {scheduling.koordinator.sh/device-allocated: '{"gpu": [{"minor": 0, "id": "GPU-00000000-1111-2222-3333-444455556666", "resources": {"koordinator.sh/gpu-core":
          "100", "koordinator.sh/gpu-memory-ratio": "100"}}]}'}
    spec:
      nodeName: n1
      containers:
      - name: main
        resources:
          limits: {nvidia.com/gpu: '1'}
          requests: {nvidia.com/gpu: '1'}
    status:
      phase: Running
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          running: {startedAt: '1970-01-01T00:00:00Z'}
  dcgm: |
    # TYPE DCGM_FI_DEV_GPU_UTIL gauge
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 90
    DCGM_FI_DEV_GPU_UTIL{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 0
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 300
    DCGM_FI_DEV_POWER_USAGE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 60
  ksm: |
    # TYPE kube_namespace_created gauge
    kube_namespace_created{namespace="red"} 0
    # TYPE kube_node_status_capacity gauge
    kube_node_status_capacity{node="n1",resource="nvidia_com_gpu",unit="integer"} 2
    kube_node_status_capacity{node="n1",resource="koordinator_sh_gpu",unit="integer"} 200
    kube_node_status_capacity{node="n1",resource="koordinator_sh_gpu_core",unit="integer"} 200
    kube_node_status_capacity{node="n1",resource="koordinator_sh_gpu_memory_ratio",unit="integer"} 200
    kube_node_status_capacity{node="n1",resource="koordinator_sh_gpu_shared",unit="integer"} 200
    # TYPE kube_node_status_allocatable gauge
    kube_node_status_allocatable{node="n1",resource="nvidia_com_gpu",unit="integer"} 2
    kube_node_status_allocatable{node="n1",resource="koordinator_sh_gpu",unit="integer"} 200
    kube_node_status_allocatable{node="n1",resource="koordinator_sh_gpu_core",unit="integer"} 200
    kube_node_status_allocatable{node="n1",resource="koordinator_sh_gpu_memory_ratio",unit="integer"} 200
    kube_node_status_allocatable{node="n1",resource="koordinator_sh_gpu_shared",unit="integer"} 200
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
    # TYPE kube_pod_created gauge
    kube_pod_created{namespace="red",pod="a",uid="pod-a"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="a",uid="pod-a"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="a",uid="pod-a",container="main",node="n1",resource="nvidia_com_gpu",unit="integer"} 1
