about: The kubelet lists each pod's replicas in its status; the exporter names one sharer.
expect:
- query: sum by (gpu, pod, sharing) (labelgraft_gpu_share)
  gives: {'{gpu="0", pod="a", sharing="replicas"}': 0.5, '{gpu="0", pod="b", sharing="replicas"}': 0.25, '{gpu="0", sharing="replicas"}': 0.25}
- query: sum by (pod) (labelgraft_gpu_power_watts{pod!=""})
  gives: {'{pod="a"}': 200, '{pod="b"}': 100}
- query: sum by (pod) (labelgraft_gpu_unplaced)
  gives: {}
variants:
- about: GKE's ids name the card by its device file.
  replace:
  - ['GPU-00000000-1111-2222-3333-444455556666::', nvidia0/vgpu]
  - ['nvidia.com/gpu.sharing-strategy: time-slicing', 'cloud.google.com/gke-gpu-sharing-strategy: time-sharing']
  - [nvidia.com/gpu.replicas, cloud.google.com/gke-max-shared-clients-per-gpu]
- about: The ids are enough where the exporter skips the resource.
  replace:
  - [',namespace="blue",pod="b",container="main"}', '}']
  - ['nvidia.com/gpu:', 'nvidia.com/gpu.shared:']
  - ['name: nvidia.com/gpu', 'name: nvidia.com/gpu.shared']
- about: With no node labels, the capacity gives the number of replicas.
  patch: {Node/n1: {metadata: {labels: null}}}
- about: A finished pod keeps its ids, and holds nothing.
  patch: {Pod/a: {status: {phase: Succeeded}}}
  expect:
  - query: sum by (gpu, pod, sharing) (labelgraft_gpu_share)
    gives: {'{gpu="0", pod="b", sharing="replicas"}': 0.25, '{gpu="0", sharing="replicas"}': 0.75}
  - query: sum by (pod) (labelgraft_gpu_unplaced)
    gives: {}
- about: Ids in HAMi's form do not name the card that the pod got.
  alerts: [GpuExporterNamesNoPods]
  replace: [['444455556666::', 444455556666-]]
  expect:
  - query: sum by (gpu, pod, sharing) (labelgraft_gpu_share)
    gives: {'{gpu="0", pod="b", sharing="unknown"}': 1}
  - query: sum by (pod) (labelgraft_gpu_unplaced)
    gives: {'{pod="a"}': 2}
- about: The ids also tell the card's node, where the exporter gives its own pod's name for the host.
  replace: [['Hostname="n1",namespace="blue",pod="b",container="main"', 'Hostname="exporter-x7k2p"']]
- about: A record that a tenant writes on its own pod does not make its replicas smaller.
  patch:
    Node/n1: {metadata: {annotations: {hami.io/node-nvidia-register: 'GPU-00000000-1111-2222-3333-444455556666,10,80000,100,A,0,true:'}}}
    Pod/a: {metadata: {annotations: {hami.io/vgpu-devices-allocated: 'GPU-00000000-1111-2222-3333-444455556666,NVIDIA,800,0:;'}}}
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
    metadata:
      name: n1
      uid: node-n1
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {nvidia.com/gpu.sharing-strategy: time-slicing, nvidia.com/gpu.replicas: '4'}
    status:
      capacity: {nvidia.com/gpu: '4'}
      allocatable: {nvidia.com/gpu: '4'}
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
          limits: {nvidia.com/gpu: '2'}
          requests: {nvidia.com/gpu: '2'}
    status:
      phase: Running
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          running: {startedAt: '1970-01-01T00:00:00Z'}
        allocatedResourcesStatus:
        - name: nvidia.com/gpu
          resources:
          - {resourceID: 'GPU-00000000-1111-2222-3333-444455556666::0', health: Healthy}
          - {resourceID: 'GPU-00000000-1111-2222-3333-444455556666::3', health: Healthy}
  - apiVersion: v1
    kind: Pod
    metadata: {name: b, namespace: blue, uid: pod-b, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      nodeName: n1
      containers:
      - name: main
        resources:
          limits: {nvidia.com/gpu: '1'}
          requests: {nvidia.com/gpu: '1'}
    status:
      phase: Running
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          running: {startedAt: '1970-01-01T00:00:00Z'}
        allocatedResourcesStatus:
        - name: nvidia.com/gpu
          resources:
          - {resourceID: 'GPU-00000000-1111-2222-3333-444455556666::1', health: Healthy}
  dcgm: |
    # TYPE DCGM_FI_DEV_GPU_UTIL gauge
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="blue",pod="b",container="main"} 90
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="blue",pod="b",container="main"} 300
  ksm: |
    # TYPE kube_namespace_created gauge
    kube_namespace_created{namespace="red"} 0
    # TYPE kube_node_status_capacity gauge
    kube_node_status_capacity{node="n1",resource="nvidia_com_gpu",unit="integer"} 4
    # TYPE kube_node_status_allocatable gauge
    kube_node_status_allocatable{node="n1",resource="nvidia_com_gpu",unit="integer"} 4
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
    # TYPE kube_pod_created gauge
    kube_pod_created{namespace="red",pod="a",uid="pod-a"} 0
    kube_pod_created{namespace="blue",pod="b",uid="pod-b"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="a",uid="pod-a"} 1
    kube_pod_start_time{namespace="blue",pod="b",uid="pod-b"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="a",uid="pod-a",container="main",node="n1",resource="nvidia_com_gpu",unit="integer"} 2
    kube_pod_container_resource_requests{namespace="blue",pod="b",uid="pod-b",container="main",node="n1",resource="nvidia_com_gpu",unit="integer"} 1
