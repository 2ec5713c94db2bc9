about: A pod waits for a claim of HAMi's device class.
expect:
- query: sum(count(workload:labelgraft_devices:pending))
  gives: {'{}': 1}
variants:
- about: The class is the cluster's own, and the config names it.
  config: {gpu_resources: [deviceclass.resource.kubernetes.io/large-*]}
  replace: &own [['deviceClassName: hami-core-gpu.project-hami.io', 'deviceClassName: large-card']]
  expect: [{query: 'sum by (resource) (workload:labelgraft_devices:pending)', gives: {'{resource="large_card"}': 1}}]
- about: The config does not.
  replace: *own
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
    metadata: {name: n1-hami-core-gpu.project-hami.io, uid: resourceslice-n1-hami-core-gpu.project-hami.io, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      driver: hami-core-gpu.project-hami.io
      nodeName: n1
      pool: {name: n1, generation: 1, resourceSliceCount: 1}
      devices:
      - name: hami-gpu-0
        attributes:
          type: {string: hami-gpu}
          uuid: {string: GPU-00000000-1111-2222-3333-444455556666}
        capacity:
          cores: {value: '100'}
          memory: {value: 80Gi}
  - apiVersion: v1
    kind: Pod
    metadata: {name: a, namespace: red, uid: pod-a, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      containers:
      - name: main
        resources:
          claims:
          - {name: gpu}
      resourceClaims:
      - {name: gpu, resourceClaimName: a}
    status: {phase: Pending}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: a, namespace: red, uid: resourceclaim-a, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      devices:
        requests:
        - name: gpu
          exactly: {deviceClassName: hami-core-gpu.project-hami.io, allocationMode: ExactCount, count: 1}
    status: {}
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
