about: A pod asks for two devices by their class's implicit resource name.
expect:
- query: sum(workload:labelgraft_devices:pending)
  gives: {'{}': 2}
variants:
- about: They count under the name of the class, as its claims do.
  expect: [{query: 'sum by (resource) (workload:labelgraft_devices:pending)', gives: {'{resource="gpu_nvidia_com"}': 2}}]
- about: A class of network cards is no demand.
  replace: [[kubernetes.io/gpu.nvidia.com, kubernetes.io/dra.net]]
  expect: [{query: 'sum by (resource) (workload:labelgraft_devices:pending)', gives: {}}]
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
      capacity: {}
      allocatable: {}
      conditions:
      - {type: Ready, status: 'True'}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceSlice
    metadata: {name: n1-gpus, uid: resourceslice-n1-gpus, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      driver: gpu.nvidia.com
      nodeName: n1
      pool: {name: n1, generation: 1, resourceSliceCount: 1}
      devices:
      - name: gpu-0
        attributes:
          type: {string: gpu}
          uuid: {string: GPU-00000000-1111-2222-3333-444455556666}
        capacity:
          memory: {value: 80Gi}
  - apiVersion: v1
    kind: Pod
    metadata: {name: a, namespace: red, uid: pod-a, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      containers:
      - name: main
        resources:
          limits: {deviceclass.resource.kubernetes.io/gpu.nvidia.com: '2'}
          requests: {deviceclass.resource.kubernetes.io/gpu.nvidia.com: '2'}
    status: {phase: Pending}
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
    kube_pod_created{namespace="red",pod="a",uid="pod-a"} 0
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="a",uid="pod-a",container="main",node="",resource="deviceclass_resource_kubernetes_io_gpu_nvidia_com",unit="integer"} 2
