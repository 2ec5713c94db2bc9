about: Tencent's gpu-manager gives half a card. The card is not free.
expect:
- query: sum(node:labelgraft_cards:free)
  gives: {'{}': 0}
- query: sum(ALERTS{alertstate="firing", alertname="GpuBusyButUnallocated"})
  gives: {}
alerts: [GpuExporterNamesNoPods]
variants:
- about: It has asked for half a device.
  expect: [{query: 'sum by (resource) (pod:labelgraft_devices:running)', gives: {'{resource="tencent_com_vcuda_core"}': 0.5}}]
- about: The same under Amazon's vGPU plugin.
  replace: [[tencent.com/vcuda-core, k8s.amazonaws.com/vgpu], [tencent.com/vcuda-memory, example.com/memory]]
- about: A resource that no one knows is all that the node has, so it may be the card.
  replace: [[tencent.com/vcuda-core, example.com/a100], [tencent.com/vcuda-memory, memory]]
  expect: &unknown [{query: 'sum by (gpu, pod, sharing) (labelgraft_gpu_share)', gives: {'{gpu="0", sharing="unknown"}': 1}}]
- about: The node offers its card as usual too, and the other resource's name speaks of GPUs.
  replace: [[tencent.com/vcuda-core, example.com/qgpu-core], [tencent.com/vcuda-memory, memory]]
  patch: &with_plugin {Node/n1: {status: {capacity: {nvidia.com/gpu: 1}, allocatable: {nvidia.com/gpu: 1}}}}
  expect: *unknown
- about: Its name does not, so it is some other device, and the card works for no one.
  replace: [[tencent.com/vcuda-core, example.com/dongle], [tencent.com/vcuda-memory, memory]]
  patch: *with_plugin
  alerts: [GpuBusyButUnallocated]
  expect: &free [{query: 'sum by (gpu, pod, sharing) (labelgraft_gpu_share)', gives: {'{gpu="0", sharing="none"}': 1}}]
- about: A name that speaks of both may be the card, if the node has no other resource.
  replace: [[tencent.com/vcuda-core, example.com/gpu-rdma], [tencent.com/vcuda-memory, memory]]
  expect: *unknown
- about: A network card is never taken for a GPU.
  replace: [[tencent.com/vcuda-core, rdma/hca], [tencent.com/vcuda-memory, memory]]
  alerts: [GpuBusyButUnallocated]
  expect: *free
phases:
- minutes: 20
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
      capacity: {tencent.com/vcuda-core: '100', tencent.com/vcuda-memory: '60'}
      allocatable: {tencent.com/vcuda-core: '100', tencent.com/vcuda-memory: '60'}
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
          limits: {tencent.com/vcuda-core: '50', tencent.com/vcuda-memory: '12'}
          requests: {tencent.com/vcuda-core: '50', tencent.com/vcuda-memory: '12'}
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
    kube_node_status_capacity{node="n1",resource="tencent_com_vcuda_core",unit="integer"} 100
    kube_node_status_capacity{node="n1",resource="tencent_com_vcuda_memory",unit="integer"} 60
    # TYPE kube_node_status_allocatable gauge
    kube_node_status_allocatable{node="n1",resource="tencent_com_vcuda_core",unit="integer"} 100
    kube_node_status_allocatable{node="n1",resource="tencent_com_vcuda_memory",unit="integer"} 60
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
    # TYPE kube_pod_created gauge
    kube_pod_created{namespace="red",pod="a",uid="pod-a"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="a",uid="pod-a"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="a",uid="pod-a",container="main",node="n1",resource="tencent_com_vcuda_core",unit="integer"} 50
    kube_pod_container_resource_requests{namespace="red",pod="a",uid="pod-a",container="main",node="n1",resource="tencent_com_vcuda_memory",unit="integer"} 12
