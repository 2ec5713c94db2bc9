about: The exporter names nobody, and the claims tell. The device gpu-0 is the exporter's card 1.
config:
  kubernetes:
    watch: [claims]
expect:
- query: sum by (gpu, pod, sharing) (labelgraft_gpu_share)
  gives: {'{gpu="1", pod="a", sharing="none"}': 1, '{gpu="0", sharing="none"}': 1}
variants:
- about: v1beta2 reads like v1.
  replace: [[resource.k8s.io/v1, resource.k8s.io/v1beta2]]
- about: v1beta1 has a device's attributes under `basic`.
  replace: [[resource.k8s.io/v1, resource.k8s.io/v1beta1]]
  patch:
    ResourceSlice/n1-gpus:
      spec:
        devices:
        - {attributes: null, capacity: null, basic: {attributes: {uuid: {string: GPU-00000001-1111-2222-3333-444455556666}}}}
        - {attributes: null, capacity: null, basic: {attributes: {uuid: {string: GPU-00000000-1111-2222-3333-444455556666}}}}
- about: A slice of an older generation is passed over.
  add:
  - apiVersion: resource.k8s.io/v1
    kind: ResourceSlice
    metadata: {name: z-old, uid: old}
    spec:
      driver: gpu.nvidia.com
      nodeName: n1
      pool: {name: n1, generation: 0, resourceSliceCount: 1}
      devices: [{name: gpu-0, attributes: {uuid: {string: GPU-00000000-1111-2222-3333-444455556666}}}]
- about: A claim from a template is named in the pod's status.
  patch:
    Pod/a:
      spec: {resourceClaims: [{resourceClaimName: null, resourceClaimTemplateName: one-gpu}]}
      status: {resourceClaimStatuses: [{name: gpu, resourceClaimName: a}]}
- about: A plain limit that DRA serves is counted once.
  patch:
    Pod/a:
      spec: {resourceClaims: null, containers: [{resources: {claims: null, limits: {nvidia.com/gpu: '1'}}}]}
      status:
        extendedResourceClaimStatus:
          resourceClaimName: a
          requestMappings: [{containerName: main, resourceName: nvidia.com/gpu, requestName: gpu}]
  expect:
  - query: sum by (gpu, pod, sharing) (labelgraft_gpu_share)
    gives: {'{gpu="1", pod="a", sharing="none"}': 1, '{gpu="0", sharing="none"}': 1}
  - query: sum by (pod) (labelgraft_gpu_unplaced)
    gives: {}
- about: Two pods that share a claim split its card.
  add:
  - apiVersion: v1
    kind: Pod
    metadata: {name: b, namespace: red, uid: pod-b}
    spec:
      nodeName: n1
      containers: [{name: main, resources: {claims: [{name: gpu}]}}]
      resourceClaims: [{name: gpu, resourceClaimName: a}]
    status: {phase: Running}
  expect:
  - query: sum by (gpu, pod) (labelgraft_gpu_share)
    gives: {'{gpu="1", pod="a"}': 0.5, '{gpu="1", pod="b"}': 0.5, '{gpu="0"}': 1}
- about: The consumed part of a capacity is the share.
  patch:
    ResourceClaim/a: {status: {allocation: {devices: {results: [{consumedCapacity: {memory: 20Gi}}]}}}}
  expect:
  - query: sum by (gpu, pod, sharing) (labelgraft_gpu_share)
    gives: {'{gpu="1", pod="a", sharing="replicas"}': 0.25, '{gpu="1", sharing="replicas"}': 0.75, '{gpu="0", sharing="none"}': 1}
- about: Without its slice a claim names no card, so neither card is free.
  alerts: [GpuExporterNamesNoPods]
  patch: {ResourceSlice/n1-gpus: null}
  expect:
  - query: sum by (gpu, pod, sharing) (labelgraft_gpu_share)
    gives: {'{gpu="0", sharing="unknown"}': 1, '{gpu="1", sharing="unknown"}': 1}
  - query: sum by (pod) (labelgraft_gpu_unplaced)
    gives: {'{pod="a"}': 1}
- about: Nor is either free while claims are not read.
  alerts: [GpuExporterNamesNoPods]
  config: {kubernetes: {watch: []}}
  expect:
  - query: sum by (gpu, pod, sharing) (labelgraft_gpu_share)
    gives: {'{gpu="0", sharing="unknown"}': 1, '{gpu="1", sharing="unknown"}': 1}
  - query: sum by (pod) (labelgraft_gpu_unplaced)
    gives: {'{pod="a"}': 1}
- about: The exporter still names the claim of a pod that has gone.
  replace: [['device="nvidia1",', 'device="nvidia1",namespace="blue",pod="gone",container="main",dra_claim_name="gone",']]
- about: A claimed instance that cannot be told from its twin leaves neither free, under the mixed strategy too.
  alerts: [GpuExporterNamesNoPods]
  replace:
  - ['gpu="1",', 'gpu="1",GPU_I_ID="1",GPU_I_PROFILE="3g.40gb",']
  - ['# TYPE DCGM_FI_DEV_GPU_UTIL gauge', 'DCGM_FI_DEV_GPU_UTIL{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",Hostname="n1",GPU_I_ID="2",GPU_I_PROFILE="3g.40gb"} 0']
  - ['uuid: {string: GPU-00000001-1111-2222-3333-444455556666}', 'parentUUID: {string: GPU-00000001-1111-2222-3333-444455556666}']
  patch:
    Node/n1: {metadata: {labels: {nvidia.com/mig.strategy: mixed}}}
    ResourceSlice/n1-gpus: {spec: {devices: [{attributes: {uuid: {string: MIG-1}, profile: {string: 3g.40gb}}}]}}
  expect:
  - query: sum by (gpu, pod, sharing) (labelgraft_gpu_share)
    gives: {'{gpu="0", sharing="unknown"}': 1, '{gpu="1", sharing="unknown"}': 1}
  - query: sum by (pod) (labelgraft_gpu_unplaced)
    gives: {'{pod="a"}': 1}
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
    metadata: {name: gpu-operator, uid: namespace-gpu-operator, creationTimestamp: '1970-01-01T00:00:00Z'}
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
          uuid: {string: GPU-00000001-1111-2222-3333-444455556666}
        capacity:
          memory: {value: 80Gi}
      - name: gpu-1
        attributes:
          type: {string: gpu}
          uuid: {string: GPU-00000000-1111-2222-3333-444455556666}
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
          - {request: gpu, driver: gpu.nvidia.com, pool: n1, device: gpu-0}
      reservedFor:
      - {resource: pods, name: a, uid: pod-a}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: exporter-x7k2p
      namespace: gpu-operator
      uid: pod-exporter-x7k2p
      creationTimestamp: '1970-01-01T00:00:00Z'
      ownerReferences:
      - {apiVersion: apps/v1, kind: DaemonSet, name: exporter, uid: daemonset-exporter, controller: true}
    spec:
      nodeName: n1
      containers:
      - name: main
        resources:
          claims:
          - {name: gpu}
      resourceClaims:
      - {name: gpu, resourceClaimName: exporter-x7k2p}
    status:
      phase: Running
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          running: {startedAt: '1970-01-01T00:00:00Z'}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: exporter-x7k2p, namespace: gpu-operator, uid: resourceclaim-exporter-x7k2p, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      devices:
        requests:
        - name: gpu
          exactly: {deviceClassName: gpu.nvidia.com}
    status:
      allocation:
        devices:
          results:
          - {request: gpu, driver: gpu.nvidia.com, pool: n1, device: gpu-0, adminAccess: true}
          - {request: gpu, driver: gpu.nvidia.com, pool: n1, device: gpu-1, adminAccess: true}
      reservedFor:
      - {resource: pods, name: exporter-x7k2p, uid: pod-exporter-x7k2p}
  dcgm: |
    # TYPE DCGM_FI_DEV_GPU_UTIL gauge
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 0
    DCGM_FI_DEV_GPU_UTIL{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 90
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 60
    DCGM_FI_DEV_POWER_USAGE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 300
  ksm: |
    # TYPE kube_namespace_created gauge
    kube_namespace_created{namespace="red"} 0
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
    # TYPE kube_pod_created gauge
    kube_pod_created{namespace="red",pod="a",uid="pod-a"} 0
    kube_pod_created{namespace="gpu-operator",pod="exporter-x7k2p",uid="pod-exporter-x7k2p"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="a",uid="pod-a"} 1
    kube_pod_start_time{namespace="gpu-operator",pod="exporter-x7k2p",uid="pod-exporter-x7k2p"} 1
