about: One pod cannot pull its image and one keeps crashing. Both have their cards, and the exporter names them.
expect:
- query: sum by (team) (owner:labelgraft_gpus:held)
  gives: {'{team="red"}': 1, '{team="blue"}': 1}
- query: sum(node:labelgraft_gpus:free)
  gives: {'{}': 0}
variants:
- about: The exporter names neither, so neither card is free.
  replace: [[',namespace="red",pod="a",container="main"}', '}'], [',namespace="blue",pod="b",container="main"}', '}']]
  alerts: [GpuExporterNamesNoPods]
  expect:
  - {query: 'sum(node:labelgraft_gpus:unknown)', gives: {'{}': 2}}
  - {query: 'sum by (pod) (labelgraft_gpu_unplaced)', gives: {'{pod="a"}': 1, '{pod="b"}': 1}}
- about: The one that crashes has just started again, which does not make it new.
  replace: [[',namespace="blue",pod="b",container="main"}', '}']]
  patch: {Pod/b: {status: {containerStatuses: [{state: {waiting: null, running: {startedAt: NOW}}}]}}}
  alerts: [GpuExporterNamesNoPods]
  expect: [{query: 'sum by (pod) (labelgraft_gpu_unplaced)', gives: {'{pod="b"}': 1}}]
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
    metadata: {name: a, namespace: red, uid: pod-a, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      nodeName: n1
      containers:
      - name: main
        resources:
          limits: {nvidia.com/gpu: '1'}
          requests: {nvidia.com/gpu: '1'}
    status:
      phase: Pending
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          waiting: {reason: ImagePullBackOff}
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
          waiting: {reason: CrashLoopBackOff}
        restartCount: 40
        lastState:
          terminated: {exitCode: 1, startedAt: '1970-01-01T00:00:00Z', finishedAt: '1970-01-01T00:00:00Z'}
  dcgm: |
    # TYPE DCGM_FI_DEV_GPU_UTIL gauge
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="a",container="main"} 0
    DCGM_FI_DEV_GPU_UTIL{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="blue",pod="b",container="main"} 0
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="a",container="main"} 60
    DCGM_FI_DEV_POWER_USAGE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="blue",pod="b",container="main"} 60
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
    kube_pod_created{namespace="red",pod="a",uid="pod-a"} 0
    kube_pod_created{namespace="blue",pod="b",uid="pod-b"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="a",uid="pod-a"} 1
    kube_pod_start_time{namespace="blue",pod="b",uid="pod-b"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="a",uid="pod-a",container="main",node="n1",resource="nvidia_com_gpu",unit="integer"} 1
    kube_pod_container_resource_requests{namespace="blue",pod="b",uid="pod-b",container="main",node="n1",resource="nvidia_com_gpu",unit="integer"} 1
