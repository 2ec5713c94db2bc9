about: 'The GPU Operator''s DRA mode: the exporter''s own pod has an admin claim on each card. Claims are not read.'
expect:
- query: sum by (gpu, pod, sharing) (labelgraft_gpu_share)
  gives: {'{gpu="0", pod="a", sharing="none"}': 1, '{gpu="1", sharing="none"}': 1}
- query: sum by (pod) (labelgraft_gpu_unplaced)
  gives: {}
variants:
- about: The exporter's pod holds nothing where claims are not watched at all.
  config: {kubernetes: {watch: []}}
- about: An exporter that names only its own admin claims says nothing of a tenant's.
  alerts: [GpuExporterNamesNoPods]
  replace: [['namespace="red",pod="a",container="main",dra_claim_name="a",', '']]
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
  dcgm: |
    # TYPE DCGM_FI_DEV_GPU_UTIL gauge
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="gpu-operator",pod="exporter-x7k2p",container="main",dra_claim_name="exporter-x7k2p",dra_device_name="gpu-0",dra_driver_name="gpu.nvidia.com",dra_pool_name="n1"} 90
    DCGM_FI_DEV_GPU_UTIL{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="gpu-operator",pod="exporter-x7k2p",container="main",dra_claim_name="exporter-x7k2p",dra_device_name="gpu-1",dra_driver_name="gpu.nvidia.com",dra_pool_name="n1"} 0
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="a",container="main",dra_claim_name="a",dra_device_name="gpu-0",dra_driver_name="gpu.nvidia.com",dra_pool_name="n1"} 90
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="gpu-operator",pod="exporter-x7k2p",container="main",dra_claim_name="exporter-x7k2p",dra_device_name="gpu-0",dra_driver_name="gpu.nvidia.com",dra_pool_name="n1"} 300
    DCGM_FI_DEV_POWER_USAGE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="gpu-operator",pod="exporter-x7k2p",container="main",dra_claim_name="exporter-x7k2p",dra_device_name="gpu-1",dra_driver_name="gpu.nvidia.com",dra_pool_name="n1"} 60
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="a",container="main",dra_claim_name="a",dra_device_name="gpu-0",dra_driver_name="gpu.nvidia.com",dra_pool_name="n1"} 300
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
