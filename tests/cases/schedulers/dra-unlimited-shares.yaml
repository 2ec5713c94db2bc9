about: With unlimited shares a claim consumes 0 of a card. Its users split it equally.
expect:
- query: sum by (team) (owner:labelgraft_gpus:held)
  gives: {'{team="red"}': 1.5, '{team="blue"}': 0.5}
variants:
- about: Beside a claim on a stated part, what the other has cannot be told.
  patch: {ResourceClaim/c: {status: {allocation: {devices: {results: [{consumedCapacity: {memory: 20Gi}}]}}}}}
  expect: [{query: 'sum by (team) (owner:labelgraft_gpus:held)', gives: {'{team="red"}': 1}}]
- about: Two pods share a claim that none of their containers uses. It still keeps its card.
  patch:
    ResourceClaim/c: null
    Pod/b: {metadata: {namespace: red}, spec: &unused {containers: [{resources: null}], resourceClaims: [{resourceClaimName: b}]}}
    Pod/c: {spec: *unused}
    ResourceClaim/b: {metadata: {namespace: red}}
  expect:
  - {query: 'sum by (pod) (labelgraft_gpu_share{gpu="1"})', gives: {'{pod="b"}': 0.5, '{pod="c"}': 0.5}}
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
      - name: gpu-1
        attributes:
          type: {string: gpu}
          uuid: {string: GPU-00000001-1111-2222-3333-444455556666}
        capacity:
          memory: {value: 80Gi}
  - apiVersion: v1
    kind: Pod
    metadata: {name: a, namespace: red, uid: pod-a, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      nodeName: n1
      containers:
      - name: main
        resources:
          claims:
          - {name: gpu}
      resourceClaims:
      - {name: gpu, resourceClaimName: a}
    status:
      phase: Running
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          running: {startedAt: '1970-01-01T00:00:00Z'}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: a, namespace: red, uid: resourceclaim-a, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      devices:
        requests:
        - name: gpu
          exactly: {deviceClassName: gpu.nvidia.com}
    status:
      allocation:
        devices:
          results:
          - request: gpu
            driver: gpu.nvidia.com
            pool: n1
            device: gpu-0
            shareID: red/a
            consumedCapacity: {memory: '0'}
      reservedFor:
      - {resource: pods, name: a, uid: pod-a}
  - apiVersion: v1
    kind: Pod
    metadata: {name: b, namespace: blue, uid: pod-b, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      nodeName: n1
      containers:
      - name: main
        resources:
          claims:
          - {name: gpu}
      resourceClaims:
      - {name: gpu, resourceClaimName: b}
    status:
      phase: Running
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          running: {startedAt: '1970-01-01T00:00:00Z'}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: b, namespace: blue, uid: resourceclaim-b, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      devices:
        requests:
        - name: gpu
          exactly: {deviceClassName: gpu.nvidia.com}
    status:
      allocation:
        devices:
          results:
          - request: gpu
            driver: gpu.nvidia.com
            pool: n1
            device: gpu-1
            shareID: blue/b
            consumedCapacity: {memory: '0'}
      reservedFor:
      - {resource: pods, name: b, uid: pod-b}
  - apiVersion: v1
    kind: Pod
    metadata: {name: c, namespace: red, uid: pod-c, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      nodeName: n1
      containers:
      - name: main
        resources:
          claims:
          - {name: gpu}
      resourceClaims:
      - {name: gpu, resourceClaimName: c}
    status:
      phase: Running
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          running: {startedAt: '1970-01-01T00:00:00Z'}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: c, namespace: red, uid: resourceclaim-c, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      devices:
        requests:
        - name: gpu
          exactly: {deviceClassName: gpu.nvidia.com}
    status:
      allocation:
        devices:
          results:
          - request: gpu
            driver: gpu.nvidia.com
            pool: n1
            device: gpu-1
            shareID: red/c
            consumedCapacity: {memory: '0'}
      reservedFor:
      - {resource: pods, name: c, uid: pod-c}
  dcgm: |
    # TYPE DCGM_FI_DEV_GPU_UTIL gauge
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 90
    DCGM_FI_DEV_GPU_UTIL{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 90
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 300
    DCGM_FI_DEV_POWER_USAGE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 300
  ksm: |
    # TYPE kube_namespace_created gauge
    kube_namespace_created{namespace="red"} 0
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
    # TYPE kube_pod_created gauge
    kube_pod_created{namespace="red",pod="a",uid="pod-a"} 0
    kube_pod_created{namespace="blue",pod="b",uid="pod-b"} 0
    kube_pod_created{namespace="red",pod="c",uid="pod-c"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="a",uid="pod-a"} 1
    kube_pod_start_time{namespace="blue",pod="b",uid="pod-b"} 1
    kube_pod_start_time{namespace="red",pod="c",uid="pod-c"} 1
