about: A claim asks for a card or else an instance, and gets the instance.
expect:
- query: sum by (resource) (labelgraft_pod_running_devices)
  gives: {'{resource="mig_nvidia_com"}': 1}
alerts: [GpuExporterNamesNoPods]
variants:
- about: It gets its first choice.
  replace: [[gpu/part, gpu/whole]]
  expect: [{query: 'sum by (resource) (labelgraft_pod_running_devices)', gives: {'{resource="gpu_nvidia_com"}': 1}}]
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
          firstAvailable:
          - {name: whole, deviceClassName: gpu.nvidia.com}
          - {name: part, deviceClassName: mig.nvidia.com}
    status:
      allocation:
        devices:
          results:
          - {request: gpu/part, driver: gpu.nvidia.com, pool: n1, device: gpu-0-mig-1g10gb-19-0}
      reservedFor:
      - {resource: pods, name: a, uid: pod-a}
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
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="a",uid="pod-a"} 1
