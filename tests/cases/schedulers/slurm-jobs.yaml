about: A slurmd pod has both cards. The exporter repeats a card's series for each Slurm job on it.
expect:
- query: sum by (workload_kind, sharing) (labelgraft_gpu_share{pod!=""})
  gives: {'{workload_kind="NodeSet", sharing="none"}': 2}
- query: sum(labelgraft_gpu_power_watts)
  gives: {'{}': 360}
- query: sum(labelgraft_gpu_busy)
  gives: {'{}': 0.9}
variants:
- about: The node offers 8 healthy devices for its 2 cards, so they are time-sliced, though no label says so.
  patch: {Node/n1: {status: &eight {capacity: {nvidia.com/gpu: 8}, allocatable: {nvidia.com/gpu: 8}}}}
  expect: &sliced [{query: 'sum by (sharing) (labelgraft_gpu_share)', gives: {'{sharing="unknown"}': 2}}]
- about: Its labels are older than that, and deny it.
  patch: {Node/n1: {status: *eight, metadata: {labels: {nvidia.com/gpu.replicas: '1', nvidia.com/gpu.count: '2'}}}}
  expect: *sliced
- about: Feature discovery has counted 8 cards, so the others have left the bus, and these two are whole.
  patch: {Node/n1: {status: *eight, metadata: {labels: {nvidia.com/gpu.count: '8'}}}}
- about: A device plugin has passed 4 more cards to a VM. That is unplaced, and these are still the pod's.
  config: {gpu_resources: [nvidia.com/GA102GL_A10]}
  replace: [[',namespace="red",pod="slurm-gpu-0",container="main"}', '}']]
  patch:
    Node/n1: {status: {capacity: {nvidia.com/GA102GL_A10: 4}, allocatable: {nvidia.com/GA102GL_A10: 4}}}
    Pod/slurm-gpu-0: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}
  add:
  - apiVersion: v1
    kind: Pod
    metadata:
      name: vm
      namespace: blue
      creationTimestamp: '1970-01-01T00:00:00Z'
      ownerReferences: [{apiVersion: kubevirt.io/v1, kind: VirtualMachineInstance, name: desk, controller: true}]
    spec: {nodeName: n1, containers: [{name: main, resources: {limits: {nvidia.com/GA102GL_A10: 4}}}]}
    status: {phase: Running}
  alerts: [GpuExporterNamesNoPods]
  expect:
  - {query: 'sum by (gpu, pod, sharing) (labelgraft_gpu_share)', gives: {'{gpu="0", pod="slurm-gpu-0", sharing="none"}': 1, '{gpu="1", sharing="none"}': 1}}
  - {query: 'sum by (pod) (labelgraft_gpu_unplaced)', gives: {'{pod="vm"}': 4}}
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
      capacity: {nvidia.com/gpu: '2'}
      allocatable: {nvidia.com/gpu: '2'}
      conditions:
      - {type: Ready, status: 'True'}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: slurm-gpu-0
      namespace: red
      uid: pod-slurm-gpu-0
      creationTimestamp: '1970-01-01T00:00:00Z'
      ownerReferences:
      - {apiVersion: slinky.slurm.net/v1beta1, kind: NodeSet, name: slurm-gpu, uid: nodeset-slurm-gpu, controller: true}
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
  dcgm: |
    # TYPE DCGM_FI_DEV_GPU_UTIL gauge
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="slurm-gpu-0",container="main",hpc_job="41"} 90
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="slurm-gpu-0",container="main",hpc_job="42"} 90
    DCGM_FI_DEV_GPU_UTIL{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="slurm-gpu-0",container="main"} 0
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="slurm-gpu-0",container="main",hpc_job="41"} 300
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="slurm-gpu-0",container="main",hpc_job="42"} 300
    DCGM_FI_DEV_POWER_USAGE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="slurm-gpu-0",container="main"} 60
  ksm: |
    # TYPE kube_namespace_created gauge
    kube_namespace_created{namespace="red"} 0
    # TYPE kube_node_status_capacity gauge
    kube_node_status_capacity{node="n1",resource="nvidia_com_gpu",unit="integer"} 2
    # TYPE kube_node_status_allocatable gauge
    kube_node_status_allocatable{node="n1",resource="nvidia_com_gpu",unit="integer"} 2
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
    # TYPE kube_pod_created gauge
    kube_pod_created{namespace="red",pod="slurm-gpu-0",uid="pod-slurm-gpu-0"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="slurm-gpu-0",uid="pod-slurm-gpu-0"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="slurm-gpu-0",uid="pod-slurm-gpu-0",container="main",node="n1",resource="nvidia_com_gpu",unit="integer"} 2
