about: HAMi writes the card into the place of an init container that asked for none.
expect:
- query: sum by (container) (labelgraft_gpu_share{pod!=""})
  gives: {'{container="main"}': 0.25}
- query: sum by (pod) (labelgraft_gpu_unplaced)
  gives: {}
variants:
- about: The init container runs with half of the card, of which the main one will use a half again.
  patch:
    Pod/a:
      metadata: {annotations: {hami.io/vgpu-devices-allocated: &both 'GPU-00000000-1111-2222-3333-444455556666,NVIDIA,40960,0:;GPU-00000000-1111-2222-3333-444455556666,NVIDIA,20480,0:;'}}
      spec: &half {initContainers: [{resources: {limits: {nvidia.com/gpu: 1, nvidia.com/gpumem: 40960}}}]}
      status:
        phase: Pending
        initContainerStatuses: [{state: {terminated: null, running: {}}}]
        containerStatuses: [{state: {running: null, waiting: {reason: PodInitializing}}}]
  expect:
  - query: sum by (container) (labelgraft_gpu_share{pod!=""})
    gives: {'{container="fetch"}': 0.25, '{container="main"}': 0.25}
- about: It has ended, and HAMi has taken its part back.
  patch: {Pod/a: {metadata: {annotations: {hami.io/vgpu-devices-allocated: *both}}, spec: *half}}
- about: Only the init container asked. Whether HAMi keeps its card depends on the version, so it is not free.
  patch: {Pod/a: {spec: {initContainers: [{resources: {limits: {nvidia.com/gpu: 1}}}], containers: [{resources: null}]}}}
  alerts: [GpuExporterNamesNoPods]
  expect: [{query: 'sum(node:labelgraft_gpus:free)', gives: {'{}': 0}}]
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
      annotations: {hami.io/vgpu-devices-allocated: 'GPU-00000000-1111-2222-3333-444455556666,NVIDIA,20480,0:;;'}
    spec:
      nodeName: n1
      containers:
      - name: main
        resources:
          limits: {nvidia.com/gpu: '1', nvidia.com/gpumem: '20480'}
          requests: {nvidia.com/gpu: '1', nvidia.com/gpumem: '20480'}
      initContainers:
      - name: fetch
        resources: {}
    status:
      phase: Running
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          running: {startedAt: '1970-01-01T00:00:00Z'}
      initContainerStatuses:
      - name: fetch
        state:
          terminated: {exitCode: 0}
  dcgm: |
    # TYPE DCGM_FI_DEV_GPU_UTIL gauge
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 90
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 300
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
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="a",uid="pod-a"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="a",uid="pod-a",container="main",node="n1",resource="nvidia_com_gpu",unit="integer"} 1
    kube_pod_container_resource_requests{namespace="red",pod="a",uid="pod-a",container="main",node="n1",resource="nvidia_com_gpumem",unit="integer"} 20480
