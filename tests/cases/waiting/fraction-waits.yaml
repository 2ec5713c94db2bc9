about: A pod waits for half a card, which only its annotation says.
expect:
- query: sum(count(workload:labelgraft_devices:pending))
  gives: {'{}': 1}
variants:
- about: It wants half of each of three cards, and has waited since it was made.
  patch: {Pod/a: {metadata: {annotations: {gpu-fraction-num-devices: '3'}}}}
  expect:
  - query: sum by (resource) (workload:labelgraft_devices:pending)
    gives: {'{resource="gpu_fraction"}': 1.5}
  - {query: 'sum(workload:labelgraft_wait_seconds:max)', gives: {'{}': 420}}
  - {query: 'sum by (reason) (workload:labelgraft_waiting:info)', gives: {'{reason="Unknown"}': 1}}
- about: It wants an amount of memory, which is one device.
  patch: {Pod/a: {metadata: {annotations: {gpu-fraction: null, gpu-memory: '20000'}}}}
  expect:
  - query: sum by (resource) (workload:labelgraft_devices:pending)
    gives: {'{resource="gpu_memory"}': 1}
- about: Its scheduler knows no fractions.
  patch: {Pod/a: {spec: {schedulerName: default-scheduler}}}
  expect: [{query: 'workload:labelgraft_devices:pending', gives: {}}]
- about: It runs.
  alerts: [GpuExporterNamesNoPods]
  patch: {Pod/a: {spec: {nodeName: n1}, status: {phase: Running}}}
  expect:
  - {query: 'sum by (pod, node) (pod:labelgraft_devices:running)', gives: {'{pod="a", node="n1"}': 0.5}}
  - {query: 'workload:labelgraft_devices:pending or workload:labelgraft_wait_seconds:max', gives: {}}
- about: A sidecar's GPU adds to the main container's two, and an init container's two are used again.
  patch:
    Pod/a:
      metadata: {annotations: null}
      spec:
        initContainers:
        - {name: fetch, resources: {limits: {nvidia.com/gpu: 2}}}
        - {name: side, restartPolicy: Always, resources: {limits: {nvidia.com/gpu: 1}}}
        containers: [{resources: {limits: {nvidia.com/gpu: 2, nvidia.com/gpumem: 3000}}}]
  expect:
  - query: sum by (resource) (workload:labelgraft_devices:pending)
    gives: {'{resource="nvidia_com_gpu"}': 3}
- about: It wants 200 percent under Koordinator.
  patch: {Pod/a: {metadata: {annotations: null}, spec: {containers: [{resources: {limits: {koordinator.sh/gpu: 200}}}]}}}
  expect:
  - query: sum by (resource) (workload:labelgraft_devices:pending)
    gives: {'{resource="koordinator_sh_gpu"}': 2}
- about: It shares a claim of 2 GPUs and a network card with another pod.
  patch: {Pod/a: {metadata: {annotations: null}, spec: &claimant {resourceClaims: [{name: gpu, resourceClaimName: shared}]}}}
  add:
  - {apiVersion: v1, kind: Pod, metadata: {name: b, namespace: red}, spec: *claimant, status: {phase: Pending}}
  - apiVersion: resource.k8s.io/v1beta1
    kind: ResourceClaim
    metadata: {name: shared, namespace: red}
    spec: {devices: {requests: [{name: gpu, deviceClassName: gpu.nvidia.com, count: 2}, {name: nic, deviceClassName: dra.net}]}}
  expect:
  - query: sum by (resource) (workload:labelgraft_devices:pending)
    gives: {'{resource="gpu_nvidia_com"}': 2}
- about: It runs on the two GPUs that a claim for all of them was given.
  alerts: [GpuExporterNamesNoPods]
  patch: {Pod/a: {metadata: {annotations: null}, spec: {nodeName: n1, resourceClaims: [{name: gpu, resourceClaimName: all}]}, status: {phase: Running}}}
  add:
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: all, namespace: red}
    spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com, allocationMode: All}}]}}
    status:
      allocation:
        devices:
          results:
          - {request: gpu, driver: gpu.nvidia.com, pool: n1, device: gpu-0}
          - {request: gpu, driver: gpu.nvidia.com, pool: n1, device: gpu-1}
  expect: [{query: 'sum by (resource) (pod:labelgraft_devices:running)', gives: {'{resource="gpu_nvidia_com"}': 2}}]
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
      annotations: {gpu-fraction: '0.5', received-resource-type: Fraction}
    spec:
      containers:
      - name: main
        resources: {}
      schedulerName: kai-scheduler
    status: {phase: Pending}
  dcgm: |
    # TYPE DCGM_FI_DEV_GPU_UTIL gauge
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 0
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 60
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
