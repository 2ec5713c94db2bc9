about: Pods hold nvidia.com/gpu.shared, which the exporter skips. The card is not free, and no stray process is to blame.
alerts: [GpuExporterNamesNoPods]
expect:
- query: sum by (gpu, pod, sharing) (labelgraft_gpu_share)
  gives: {'{gpu="0", sharing="unknown"}': 1}
- query: sum by (pod) (labelgraft_gpu_unplaced)
  gives: {'{pod="a"}': 1, '{pod="b"}': 1}
- query: sum(node:labelgraft_gpus:free)
  gives: {'{}': 0}
- query: sum by (alertname) (group by (alertname) (ALERTS{alertstate="firing", alertname=~"Gpu.*"}))
  gives: {'{alertname="GpuExporterNamesNoPods"}': 1}
variants:
- about: A resource of the cluster's own is known from `gpu_resources`.
  config: {gpu_resources: [example.com/a100*]}
  replace: [[nvidia.com/gpu.shared, example.com/a100-slice]]
  expect:
  - query: sum by (gpu, pod, sharing) (labelgraft_gpu_share)
    gives: {'{gpu="0", sharing="unknown"}': 1}
  - query: sum by (pod) (labelgraft_gpu_unplaced)
    gives: {'{pod="a"}': 1, '{pod="b"}': 1}
- about: A network card is no GPU.
  alerts: [GpuBusyButUnallocated]
  replace: [[nvidia.com/gpu.shared, nvidia.com/mlnxnics], [nvidia_com_gpu_shared, nvidia_com_mlnxnics]]
  expect:
  - query: sum by (pod) (labelgraft_gpu_share)
    gives: {'{}': 1}
  - query: sum by (pod) (labelgraft_gpu_unplaced)
    gives: {}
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
    metadata:
      name: n1
      uid: node-n1
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {nvidia.com/gpu.sharing-strategy: time-slicing, nvidia.com/gpu.replicas: '4'}
    status:
      capacity: {nvidia.com/gpu.shared: '4'}
      allocatable: {nvidia.com/gpu.shared: '4'}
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
          limits: {nvidia.com/gpu.shared: '1'}
          requests: {nvidia.com/gpu.shared: '1'}
    status:
      phase: Running
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          running: {startedAt: '1970-01-01T00:00:00Z'}
  - apiVersion: v1
    kind: Pod
    metadata: {name: b, namespace: blue, uid: pod-b, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      nodeName: n1
      containers:
      - name: main
        resources:
          limits: {nvidia.com/gpu.shared: '1'}
          requests: {nvidia.com/gpu.shared: '1'}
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
    kube_node_status_capacity{node="n1",resource="nvidia_com_gpu_shared",unit="integer"} 4
    # TYPE kube_node_status_allocatable gauge
    kube_node_status_allocatable{node="n1",resource="nvidia_com_gpu_shared",unit="integer"} 4
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
    # TYPE kube_pod_created gauge
    kube_pod_created{namespace="red",pod="a",uid="pod-a"} 0
    kube_pod_created{namespace="blue",pod="b",uid="pod-b"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="a",uid="pod-a"} 1
    kube_pod_start_time{namespace="blue",pod="b",uid="pod-b"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="a",uid="pod-a",container="main",node="n1",resource="nvidia_com_gpu_shared",unit="integer"} 1
    kube_pod_container_resource_requests{namespace="blue",pod="b",uid="pod-b",container="main",node="n1",resource="nvidia_com_gpu_shared",unit="integer"} 1
