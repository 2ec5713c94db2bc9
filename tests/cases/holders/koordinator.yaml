about: Koordinator gives half a card, and the exporter names nobody.
expect:
- query: sum by (team) (owner:labelgraft_gpus:held)
  gives: {'{team="red"}': 0.5}
variants:
- about: Older records have the card's minor number and no UUID.
  replace: [['"id": "GPU-00000000-1111-2222-3333-444455556666", ', '']]
- about: A record that its owner has made smaller does not lower the bill.
  replace: [['"50"', '"1"']]
- about: With no record the card is not free.
  alerts: [GpuExporterNamesNoPods]
  patch: {Pod/a: {metadata: {annotations: null}}}
  expect:
  - query: sum by (gpu, pod, sharing) (labelgraft_gpu_share)
    gives: {'{gpu="0", sharing="unknown"}': 1}
- about: Alibaba's gpushare gives no card, so its pod is unplaced.
  alerts: [GpuExporterNamesNoPods]
  patch:
    Pod/a:
      metadata: {annotations: null}
      spec:
        containers:
        - resources:
            requests: null
            limits: {koordinator.sh/gpu-core: null, koordinator.sh/gpu-memory-ratio: null, aliyun.com/gpu-mem: '8'}
  expect:
  - query: sum by (gpu, pod, sharing) (labelgraft_gpu_share)
    gives: {'{gpu="0", sharing="unknown"}': 1}
  - query: sum by (pod) (labelgraft_gpu_unplaced)
    gives: {'{pod="a"}': 8}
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
      capacity: {nvidia.com/gpu: '1'}
      allocatable: {nvidia.com/gpu: '1'}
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
          "50", "koordinator.sh/gpu-memory-ratio": "50"}}]}'}
    spec:
      nodeName: n1
      containers:
      - name: main
        resources:
          limits: {koordinator.sh/gpu-core: '50', koordinator.sh/gpu-memory-ratio: '50'}
          requests: {koordinator.sh/gpu-core: '50', koordinator.sh/gpu-memory-ratio: '50'}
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
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 300
  ksm: |
    # TYPE kube_namespace_created gauge
    kube_namespace_created{namespace="red"} 0
    # TYPE kube_node_status_capacity gauge
    kube_node_status_capacity{node="n1",resource="nvidia_com_gpu",unit="integer"} 1
    # TYPE kube_node_status_allocatable gauge
    kube_node_status_allocatable{node="n1",resource="nvidia_com_gpu",unit="integer"} 1
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
    # TYPE kube_pod_created gauge
    kube_pod_created{namespace="red",pod="a",uid="pod-a"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="a",uid="pod-a"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="a",uid="pod-a",container="main",node="n1",resource="koordinator_sh_gpu_core",unit="integer"} 50
    kube_pod_container_resource_requests{namespace="red",pod="a",uid="pod-a",container="main",node="n1",resource="koordinator_sh_gpu_memory_ratio",unit="integer"} 50
