about: A pod in a namespace with no team calls itself blue's. Blue pays for its own card only.
expect:
- query: sum by (team) (owner:labelgraft_gpus:held)
  gives: {'{team="blue"}': 1, '{team="unassigned"}': 1}
variants:
- about: A cluster may choose to trust the pod's label.
  config: {labels: {team: [namespace.labels.team, pod.labels.team]}}
  expect: [{query: 'sum by (team) (owner:labelgraft_gpus:held)', gives: {'{team="blue"}': 2}}]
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
    metadata: {name: other, uid: namespace-other, creationTimestamp: '1970-01-01T00:00:00Z'}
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
  - apiVersion: v1
    kind: Pod
    metadata:
      name: x
      namespace: other
      uid: pod-x
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {team: blue}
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
  dcgm: |
    # TYPE DCGM_FI_DEV_GPU_UTIL gauge
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="blue",pod="b",container="main"} 90
    DCGM_FI_DEV_GPU_UTIL{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="other",pod="x",container="main"} 90
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="blue",pod="b",container="main"} 300
    DCGM_FI_DEV_POWER_USAGE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="other",pod="x",container="main"} 300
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
    kube_pod_created{namespace="blue",pod="b",uid="pod-b"} 0
    kube_pod_created{namespace="other",pod="x",uid="pod-x"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="blue",pod="b",uid="pod-b"} 1
    kube_pod_start_time{namespace="other",pod="x",uid="pod-x"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="blue",pod="b",uid="pod-b",container="main",node="n1",resource="nvidia_com_gpu",unit="integer"} 1
    kube_pod_container_resource_requests{namespace="other",pod="x",uid="pod-x",container="main",node="n1",resource="nvidia_com_gpu",unit="integer"} 1
