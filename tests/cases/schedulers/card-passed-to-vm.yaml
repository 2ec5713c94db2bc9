about: A VM's claim takes a card through VFIO, so it leaves the exporter. Nothing is lost, and the other card is free.
expect:
- query: sum(ALERTS{alertstate="firing", alertname="GpuMissing"})
  gives: {}
- query: sum(node:labelgraft_faulty:bool)
  gives: {'{}': 0}
- query: sum(node:labelgraft_gpus:free)
  gives: {'{}': 1}
variants:
- about: The card is the VM's, and is billed to its team.
  expect:
  - {query: 'sum by (team) (owner:labelgraft_gpus:held)', gives: {'{team="red"}': 1}}
  - {query: 'sum(node:labelgraft_gpus:present)', gives: {'{}': 2}}
  - {query: 'sum(node:labelgraft_cards:unmeasured)', gives: {'{}': 1}}
  - {query: 'sum by (resource) (pod:labelgraft_devices:running)', gives: {'{resource="vfio_gpu_nvidia_com"}': 1}}
- about: The driver makes up the device's UUID.
  replace: [["vfio}\n          uuid: {string: GPU-", "vfio}\n          uuid: {string: "]]
- about: It does so, and the exporter still shows the card. Its PCI address tells that there is only one.
  replace:
  - ["vfio}\n          uuid: {string: GPU-00000001", "vfio}\n          resource.kubernetes.io/pciBusID: {string: '0000:3b:00.0'}\n          uuid: {string: 00000001"]
  - ['# TYPE DCGM_FI_DEV_POWER_USAGE gauge', 'DCGM_FI_DEV_GPU_TEMP{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",pci_bus_id="00000000:3B:00.0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 30']
  expect:
  - query: sum by (gpu, pod, sharing) (labelgraft_gpu_share)
    gives: {'{gpu="0", sharing="none"}': 1, '{gpu="1", pod="virt-launcher-desk-k8x2m", sharing="none"}': 1}
- about: No claim explains why the card has left, so it is lost.
  patch: {Pod/virt-launcher-desk-k8x2m: null}
  alerts: [GpuMissing]
  expect: [{query: 'sum(ALERTS{alertstate="firing", alertname="GpuMissing"})', gives: {'{}': 1}}]
phases:
- minutes: 10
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
      capacity: {}
      allocatable: {}
      conditions:
      - {type: Ready, status: 'True'}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceSlice
    metadata: {name: n1-gpu.nvidia.com, uid: resourceslice-n1-gpu.nvidia.com, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      driver: gpu.nvidia.com
      nodeName: n1
      pool: {name: n1, generation: 1, resourceSliceCount: 1}
      devices:
      - name: gpu-0
        attributes:
          type: {string: gpu}
          uuid: {string: GPU-00000000-1111-2222-3333-444455556666}
        capacity: {}
      - name: gpu-vfio-0
        attributes:
          type: {string: vfio}
          uuid: {string: GPU-00000000-1111-2222-3333-444455556666}
        capacity: {}
      - name: gpu-1
        attributes:
          type: {string: gpu}
          uuid: {string: GPU-00000001-1111-2222-3333-444455556666}
        capacity: {}
      - name: gpu-vfio-1
        attributes:
          type: {string: vfio}
          uuid: {string: GPU-00000001-1111-2222-3333-444455556666}
        capacity: {}
  dcgm: |
    # TYPE DCGM_FI_DEV_GPU_UTIL gauge
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 0
    DCGM_FI_DEV_GPU_UTIL{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 0
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 60
    DCGM_FI_DEV_POWER_USAGE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 60
  ksm: |
    # TYPE kube_namespace_created gauge
    kube_namespace_created{namespace="red"} 0
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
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
      capacity: {}
      allocatable: {}
      conditions:
      - {type: Ready, status: 'True'}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceSlice
    metadata: {name: n1-gpu.nvidia.com, uid: resourceslice-n1-gpu.nvidia.com, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      driver: gpu.nvidia.com
      nodeName: n1
      pool: {name: n1, generation: 1, resourceSliceCount: 1}
      devices:
      - name: gpu-0
        attributes:
          type: {string: gpu}
          uuid: {string: GPU-00000000-1111-2222-3333-444455556666}
        capacity: {}
      - name: gpu-vfio-0
        attributes:
          type: {string: vfio}
          uuid: {string: GPU-00000000-1111-2222-3333-444455556666}
        capacity: {}
      - name: gpu-vfio-1
        attributes:
          type: {string: vfio}
          uuid: {string: GPU-00000001-1111-2222-3333-444455556666}
        capacity: {}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: virt-launcher-desk-k8x2m
      namespace: red
      uid: pod-virt-launcher-desk-k8x2m
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {kubevirt.io: virt-launcher}
      ownerReferences:
      - {apiVersion: kubevirt.io/v1, kind: VirtualMachineInstance, name: desk, uid: virtualmachineinstance-desk, controller: true}
    spec:
      nodeName: n1
      containers:
      - name: main
        resources:
          claims:
          - {name: gpu}
      resourceClaims:
      - {name: gpu, resourceClaimName: virt-launcher-desk-k8x2m}
    status:
      phase: Running
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          running: {startedAt: '1970-01-01T00:00:00Z'}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: virt-launcher-desk-k8x2m, namespace: red, uid: resourceclaim-virt-launcher-desk-k8x2m, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      devices:
        requests:
        - name: gpu
          exactly: {deviceClassName: vfio.gpu.nvidia.com, allocationMode: ExactCount, count: 1}
    status:
      allocation:
        devices:
          results:
          - {request: gpu, driver: gpu.nvidia.com, pool: n1, device: gpu-vfio-1}
      reservedFor:
      - {resource: pods, name: virt-launcher-desk-k8x2m, uid: pod-virt-launcher-desk-k8x2m}
  dcgm: |
    # TYPE DCGM_FI_DEV_GPU_UTIL gauge
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 0
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 60
  ksm: |
    # TYPE kube_namespace_created gauge
    kube_namespace_created{namespace="red"} 0
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
    # TYPE kube_pod_created gauge
    kube_pod_created{namespace="red",pod="virt-launcher-desk-k8x2m",uid="pod-virt-launcher-desk-k8x2m"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="virt-launcher-desk-k8x2m",uid="pod-virt-launcher-desk-k8x2m"} 1
