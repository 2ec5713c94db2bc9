about: An init container asked for both cards and the main one for one. No one else can have the second until the pod ends.
expect:
- query: sum(node:labelgraft_gpus:free)
  gives: {'{}': 0}
alerts: [GpuExporterNamesNoPods]
variants:
- about: Only the card that the main container lacks is unplaced.
  expect:
  - {query: 'sum by (pod, container, resource) (labelgraft_gpu_unplaced)', gives: {'{pod="a", container="warm-up", resource="nvidia.com/gpu"}': 1}}
  - {query: 'sum by (team) (owner:labelgraft_gpus:held)', gives: {'{team="red"}': 1}}
- about: It asked for one, which the main container uses again.
  patch: {Pod/a: {spec: {initContainers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}}
  alerts: []
  expect: [{query: 'sum(node:labelgraft_gpus:free)', gives: {'{}': 1}}]
- about: The kubelet lists its ids, so the second card is its own.
  patch:
    Pod/a:
      status:
        initContainerStatuses:
        - allocatedResourcesStatus: [{name: nvidia.com/gpu, resources: [{resourceID: GPU-00000000-1111-2222-3333-444455556666}, {resourceID: GPU-00000001-1111-2222-3333-444455556666}]}]
        containerStatuses:
        - allocatedResourcesStatus: [{name: nvidia.com/gpu, resources: [{resourceID: GPU-00000000-1111-2222-3333-444455556666}]}]
  alerts: []
  expect:
  - query: sum by (gpu, container) (labelgraft_gpu_share)
    gives: {'{gpu="0", container="main"}': 1, '{gpu="1", container="warm-up"}': 1}
- about: The main container has the second card under a resource that no one knows.
  patch:
    Node/n1: {status: {capacity: &two {nvidia.com/gpu: 1, example.com/gpu: 1}, allocatable: *two}}
    Pod/a: {spec: {initContainers: null, containers: [{resources: {limits: *two}}]}}
- about: Koordinator's record names both cards.
  replace: [[',namespace="red",pod="a",container="main"}', '}']]
  patch: {Pod/a: {metadata: {annotations: {scheduling.koordinator.sh/device-allocated: '{"gpu": [{"minor": 0}, {"minor": 1}]}'}}}}
  alerts: []
  expect: [{query: 'sum by (team) (owner:labelgraft_gpus:held)', gives: {'{team="red"}': 2}}]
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
      capacity: {nvidia.com/gpu: '2'}
      allocatable: {nvidia.com/gpu: '2'}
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
          limits: {nvidia.com/gpu: '1'}
          requests: {nvidia.com/gpu: '1'}
      initContainers:
      - name: warm-up
        resources:
          limits: {nvidia.com/gpu: '2'}
          requests: {nvidia.com/gpu: '2'}
    status:
      phase: Running
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          running: {startedAt: '1970-01-01T00:00:00Z'}
      initContainerStatuses:
      - name: warm-up
        state:
          terminated: {exitCode: 0}
  dcgm: |
    # TYPE DCGM_FI_DEV_GPU_UTIL gauge
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="a",container="main"} 90
    DCGM_FI_DEV_GPU_UTIL{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 0
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="a",container="main"} 300
    DCGM_FI_DEV_POWER_USAGE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 60
  ksm: |
    # TYPE kube_namespace_created gauge
    kube_namespace_created{namespace="red"} 0
    # TYPE kube_node_status_capacity gauge
    kube_node_status_capacity{node="n1",resource="nvidia_com_gpu",unit="integer"} 2
    # TYPE kube_node_status_allocatable gauge
    kube_node_status_allocatable{node="n1",resource="nvidia_com_gpu",unit="integer"} 2
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
    # TYPE kube_pod_created gauge
    kube_pod_created{namespace="red",pod="a",uid="pod-a"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="a",uid="pod-a"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="a",uid="pod-a",container="main",node="n1",resource="nvidia_com_gpu",unit="integer"} 1
    # TYPE kube_pod_init_container_resource_requests gauge
    kube_pod_init_container_resource_requests{namespace="red",pod="a",uid="pod-a",container="warm-up",node="n1",resource="nvidia_com_gpu",unit="integer"} 2
