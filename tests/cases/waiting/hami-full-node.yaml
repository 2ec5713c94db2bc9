about: HAMi offers ten devices for each card. All 8 cards are held whole, so no pod of 8 fits.
expect:
- query: sum(labelgraft_cluster_fitting_pods > 0)
  gives: {}
- query: sum by (team) (owner:labelgraft_gpus:held)
  gives: {'{team="red"}': 8}
variants:
- about: Three containers have parts of two cards. The other six would take three pods of 2.
  patch:
    Pod/a:
      metadata: {annotations: {hami.io/vgpu-devices-allocated: 'GPU-00000000-1111-2222-3333-444455556666,NVIDIA,1000,0:;GPU-00000000-1111-2222-3333-444455556666,NVIDIA,1000,0:;GPU-00000001-1111-2222-3333-444455556666,NVIDIA,1000,0:;'}}
      spec:
        containers:
        - {name: main, resources: &one {limits: {nvidia.com/gpu: 1}}}
        - {name: second, resources: *one}
        - {name: third, resources: *one}
    Pod/b: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 2}}}]}}
  alerts: [GpuBusyButUnallocated]
  expect:
  - {query: 'sum(labelgraft_node_free_devices)', gives: {'{}': 6}}
  - {query: 'sum(labelgraft_cluster_fitting_pods)', gives: {'{}': 3}}
  - {query: 'sum(labelgraft_node_allocatable_devices)', gives: {'{}': 80}}
- about: The waiting pod wants only some of each card's memory, so counting cards cannot tell whether it fits.
  patch: {Pod/b: {spec: {containers: [{resources: {limits: {nvidia.com/gpumem: 1000}}}]}}}
  expect: [{query: 'labelgraft_cluster_fitting_pods or labelgraft_cluster_stranded_devices', gives: {}}]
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
      annotations: {hami.io/node-nvidia-register: '[{"id": "GPU-00000000-1111-2222-3333-444455556666", "count": 10, "devmem": 81920, "devcore": 100, "mode": "hami-core",
          "health": true}, {"id": "GPU-00000001-1111-2222-3333-444455556666", "count": 10, "devmem": 81920, "devcore": 100, "mode": "hami-core", "health": true},
          {"id": "GPU-00000002-1111-2222-3333-444455556666", "count": 10, "devmem": 81920, "devcore": 100, "mode": "hami-core", "health": true}, {"id": "GPU-00000003-1111-2222-3333-444455556666",
          "count": 10, "devmem": 81920, "devcore": 100, "mode": "hami-core", "health": true}, {"id": "GPU-00000004-1111-2222-3333-444455556666", "count": 10, "devmem":
          81920, "devcore": 100, "mode": "hami-core", "health": true}, {"id": "GPU-00000005-1111-2222-3333-444455556666", "count": 10, "devmem": 81920, "devcore":
          100, "mode": "hami-core", "health": true}, {"id": "GPU-00000006-1111-2222-3333-444455556666", "count": 10, "devmem": 81920, "devcore": 100, "mode": "hami-core",
          "health": true}, {"id": "GPU-00000007-1111-2222-3333-444455556666", "count": 10, "devmem": 81920, "devcore": 100, "mode": "hami-core", "health": true}]'}
    status:
      capacity: {nvidia.com/gpu: '80'}
      allocatable: {nvidia.com/gpu: '80'}
      conditions:
      - {type: Ready, status: 'True'}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: a
      namespace: red
      uid: pod-a
      creationTimestamp: '1970-01-01T00:00:00Z'
      annotations: {hami.io/vgpu-devices-allocated: 'GPU-00000000-1111-2222-3333-444455556666,NVIDIA,81920,100:GPU-00000001-1111-2222-3333-444455556666,NVIDIA,81920,100:GPU-00000002-1111-2222-3333-444455556666,NVIDIA,81920,100:GPU-00000003-1111-2222-3333-444455556666,NVIDIA,81920,100:GPU-00000004-1111-2222-3333-444455556666,NVIDIA,81920,100:GPU-00000005-1111-2222-3333-444455556666,NVIDIA,81920,100:GPU-00000006-1111-2222-3333-444455556666,NVIDIA,81920,100:GPU-00000007-1111-2222-3333-444455556666,NVIDIA,81920,100:;'}
    spec:
      nodeName: n1
      containers:
      - name: main
        resources:
          limits: {nvidia.com/gpu: '8'}
          requests: {nvidia.com/gpu: '8'}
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
      containers:
      - name: main
        resources:
          limits: {nvidia.com/gpu: '8'}
          requests: {nvidia.com/gpu: '8'}
    status: {phase: Pending}
  dcgm: |
    # TYPE DCGM_FI_DEV_GPU_UTIL gauge
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 90
    DCGM_FI_DEV_GPU_UTIL{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 90
    DCGM_FI_DEV_GPU_UTIL{gpu="2",UUID="GPU-00000002-1111-2222-3333-444455556666",device="nvidia2",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 90
    DCGM_FI_DEV_GPU_UTIL{gpu="3",UUID="GPU-00000003-1111-2222-3333-444455556666",device="nvidia3",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 90
    DCGM_FI_DEV_GPU_UTIL{gpu="4",UUID="GPU-00000004-1111-2222-3333-444455556666",device="nvidia4",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 90
    DCGM_FI_DEV_GPU_UTIL{gpu="5",UUID="GPU-00000005-1111-2222-3333-444455556666",device="nvidia5",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 90
    DCGM_FI_DEV_GPU_UTIL{gpu="6",UUID="GPU-00000006-1111-2222-3333-444455556666",device="nvidia6",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 90
    DCGM_FI_DEV_GPU_UTIL{gpu="7",UUID="GPU-00000007-1111-2222-3333-444455556666",device="nvidia7",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 90
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 300
    DCGM_FI_DEV_POWER_USAGE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 300
    DCGM_FI_DEV_POWER_USAGE{gpu="2",UUID="GPU-00000002-1111-2222-3333-444455556666",device="nvidia2",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 300
    DCGM_FI_DEV_POWER_USAGE{gpu="3",UUID="GPU-00000003-1111-2222-3333-444455556666",device="nvidia3",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 300
    DCGM_FI_DEV_POWER_USAGE{gpu="4",UUID="GPU-00000004-1111-2222-3333-444455556666",device="nvidia4",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 300
    DCGM_FI_DEV_POWER_USAGE{gpu="5",UUID="GPU-00000005-1111-2222-3333-444455556666",device="nvidia5",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 300
    DCGM_FI_DEV_POWER_USAGE{gpu="6",UUID="GPU-00000006-1111-2222-3333-444455556666",device="nvidia6",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 300
    DCGM_FI_DEV_POWER_USAGE{gpu="7",UUID="GPU-00000007-1111-2222-3333-444455556666",device="nvidia7",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 300
  ksm: |
    # TYPE kube_namespace_created gauge
    kube_namespace_created{namespace="red"} 0
    # TYPE kube_node_status_capacity gauge
    kube_node_status_capacity{node="n1",resource="nvidia_com_gpu",unit="integer"} 80
    # TYPE kube_node_status_allocatable gauge
    kube_node_status_allocatable{node="n1",resource="nvidia_com_gpu",unit="integer"} 80
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
    # TYPE kube_pod_created gauge
    kube_pod_created{namespace="red",pod="a",uid="pod-a"} 0
    kube_pod_created{namespace="blue",pod="b",uid="pod-b"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="a",uid="pod-a"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="a",uid="pod-a",container="main",node="n1",resource="nvidia_com_gpu",unit="integer"} 8
    kube_pod_container_resource_requests{namespace="blue",pod="b",uid="pod-b",container="main",node="",resource="nvidia_com_gpu",unit="integer"} 8
