about: A model server's ranks spin at 100% while no request comes. Its pods are ready, and it is not hung.
expect:
- query: sum(ALERTS{alertstate="firing", alertname="GpuWorkloadHung"})
  gives: {}
variants:
- about: The same under KServe.
  replace: [[leaderworkerset.sigs.k8s.io/name, serving.kserve.io/inferenceservice]]
- about: The same under Ray Serve.
  replace: [['leaderworkerset.sigs.k8s.io/name', 'ray.io/serve']]
  patch:
    Pod/chat-0: {metadata: {labels: {ray.io/cluster: chat-x7k2p}}}
    Pod/chat-0-1: {metadata: {labels: {ray.io/cluster: chat-x7k2p}}}
  expect:
  - query: sum by (workload_kind, workload) (labelgraft_gpu_share)
    gives: {'{workload="chat", workload_kind="RayService"}': 4}
- about: The same readings in a JobSet are a hang.
  replace: [[leaderworkerset.sigs.k8s.io/name, jobset.sigs.k8s.io/jobset-name]]
  alerts: [GpuWorkloadHung]
  expect: [{query: 'group by (alertname) (ALERTS{alertstate="firing"})', gives: {'{alertname="GpuWorkloadHung"}': 1}}]
phases:
- minutes: 10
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
      capacity: {nvidia.com/gpu: '4'}
      allocatable: {nvidia.com/gpu: '4'}
      conditions:
      - {type: Ready, status: 'True'}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: chat-0
      namespace: red
      uid: pod-chat-0
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {leaderworkerset.sigs.k8s.io/name: chat}
      ownerReferences:
      - {apiVersion: apps/v1, kind: StatefulSet, name: chat, uid: statefulset-chat, controller: true}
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
      conditions:
      - {type: Ready, status: 'True'}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: chat-0-1
      namespace: red
      uid: pod-chat-0-1
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {leaderworkerset.sigs.k8s.io/name: chat}
      ownerReferences:
      - {apiVersion: apps/v1, kind: StatefulSet, name: chat-0, uid: statefulset-chat-0, controller: true}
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
      conditions:
      - {type: Ready, status: 'True'}
  dcgm: |
    # TYPE DCGM_FI_DEV_GPU_UTIL gauge
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0",container="main"} 100
    DCGM_FI_DEV_GPU_UTIL{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0",container="main"} 100
    DCGM_FI_DEV_GPU_UTIL{gpu="2",UUID="GPU-00000002-1111-2222-3333-444455556666",device="nvidia2",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0-1",container="main"} 100
    DCGM_FI_DEV_GPU_UTIL{gpu="3",UUID="GPU-00000003-1111-2222-3333-444455556666",device="nvidia3",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0-1",container="main"} 100
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0",container="main"} 520
    DCGM_FI_DEV_POWER_USAGE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0",container="main"} 520
    DCGM_FI_DEV_POWER_USAGE{gpu="2",UUID="GPU-00000002-1111-2222-3333-444455556666",device="nvidia2",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0-1",container="main"} 520
    DCGM_FI_DEV_POWER_USAGE{gpu="3",UUID="GPU-00000003-1111-2222-3333-444455556666",device="nvidia3",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0-1",container="main"} 520
    # TYPE DCGM_FI_DEV_POWER_MGMT_LIMIT gauge
    DCGM_FI_DEV_POWER_MGMT_LIMIT{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0",container="main"} 700
    DCGM_FI_DEV_POWER_MGMT_LIMIT{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0",container="main"} 700
    DCGM_FI_DEV_POWER_MGMT_LIMIT{gpu="2",UUID="GPU-00000002-1111-2222-3333-444455556666",device="nvidia2",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0-1",container="main"} 700
    DCGM_FI_DEV_POWER_MGMT_LIMIT{gpu="3",UUID="GPU-00000003-1111-2222-3333-444455556666",device="nvidia3",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0-1",container="main"} 700
    # TYPE DCGM_FI_PROF_PIPE_TENSOR_ACTIVE gauge
    DCGM_FI_PROF_PIPE_TENSOR_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0",container="main"} 0.3
    DCGM_FI_PROF_PIPE_TENSOR_ACTIVE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0",container="main"} 0.3
    DCGM_FI_PROF_PIPE_TENSOR_ACTIVE{gpu="2",UUID="GPU-00000002-1111-2222-3333-444455556666",device="nvidia2",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0-1",container="main"} 0.3
    DCGM_FI_PROF_PIPE_TENSOR_ACTIVE{gpu="3",UUID="GPU-00000003-1111-2222-3333-444455556666",device="nvidia3",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0-1",container="main"} 0.3
    # TYPE DCGM_FI_PROF_DRAM_ACTIVE gauge
    DCGM_FI_PROF_DRAM_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0",container="main"} 0.5
    DCGM_FI_PROF_DRAM_ACTIVE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0",container="main"} 0.5
    DCGM_FI_PROF_DRAM_ACTIVE{gpu="2",UUID="GPU-00000002-1111-2222-3333-444455556666",device="nvidia2",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0-1",container="main"} 0.5
    DCGM_FI_PROF_DRAM_ACTIVE{gpu="3",UUID="GPU-00000003-1111-2222-3333-444455556666",device="nvidia3",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0-1",container="main"} 0.5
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
    kube_pod_created{namespace="red",pod="chat-0",uid="pod-chat-0"} 0
    kube_pod_created{namespace="red",pod="chat-0-1",uid="pod-chat-0-1"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="chat-0",uid="pod-chat-0"} 1
    kube_pod_start_time{namespace="red",pod="chat-0-1",uid="pod-chat-0-1"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="chat-0",uid="pod-chat-0",container="main",node="n1",resource="nvidia_com_gpu",unit="integer"} 2
    kube_pod_container_resource_requests{namespace="red",pod="chat-0-1",uid="pod-chat-0-1",container="main",node="n1",resource="nvidia_com_gpu",unit="integer"} 2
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
    metadata: {name: n1, uid: node-n1, creationTimestamp: '1970-01-01T00:00:00Z'}
    status:
      capacity: {nvidia.com/gpu: '4'}
      allocatable: {nvidia.com/gpu: '4'}
      conditions:
      - {type: Ready, status: 'True'}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: chat-0
      namespace: red
      uid: pod-chat-0
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {leaderworkerset.sigs.k8s.io/name: chat}
      ownerReferences:
      - {apiVersion: apps/v1, kind: StatefulSet, name: chat, uid: statefulset-chat, controller: true}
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
      conditions:
      - {type: Ready, status: 'True'}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: chat-0-1
      namespace: red
      uid: pod-chat-0-1
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {leaderworkerset.sigs.k8s.io/name: chat}
      ownerReferences:
      - {apiVersion: apps/v1, kind: StatefulSet, name: chat-0, uid: statefulset-chat-0, controller: true}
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
      conditions:
      - {type: Ready, status: 'True'}
  dcgm: |
    # TYPE DCGM_FI_DEV_GPU_UTIL gauge
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0",container="main"} 100
    DCGM_FI_DEV_GPU_UTIL{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0",container="main"} 100
    DCGM_FI_DEV_GPU_UTIL{gpu="2",UUID="GPU-00000002-1111-2222-3333-444455556666",device="nvidia2",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0-1",container="main"} 100
    DCGM_FI_DEV_GPU_UTIL{gpu="3",UUID="GPU-00000003-1111-2222-3333-444455556666",device="nvidia3",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0-1",container="main"} 100
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0",container="main"} 125
    DCGM_FI_DEV_POWER_USAGE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0",container="main"} 125
    DCGM_FI_DEV_POWER_USAGE{gpu="2",UUID="GPU-00000002-1111-2222-3333-444455556666",device="nvidia2",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0-1",container="main"} 125
    DCGM_FI_DEV_POWER_USAGE{gpu="3",UUID="GPU-00000003-1111-2222-3333-444455556666",device="nvidia3",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0-1",container="main"} 125
    # TYPE DCGM_FI_DEV_POWER_MGMT_LIMIT gauge
    DCGM_FI_DEV_POWER_MGMT_LIMIT{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0",container="main"} 700
    DCGM_FI_DEV_POWER_MGMT_LIMIT{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0",container="main"} 700
    DCGM_FI_DEV_POWER_MGMT_LIMIT{gpu="2",UUID="GPU-00000002-1111-2222-3333-444455556666",device="nvidia2",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0-1",container="main"} 700
    DCGM_FI_DEV_POWER_MGMT_LIMIT{gpu="3",UUID="GPU-00000003-1111-2222-3333-444455556666",device="nvidia3",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0-1",container="main"} 700
    # TYPE DCGM_FI_PROF_PIPE_TENSOR_ACTIVE gauge
    DCGM_FI_PROF_PIPE_TENSOR_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0",container="main"} 0
    DCGM_FI_PROF_PIPE_TENSOR_ACTIVE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0",container="main"} 0
    DCGM_FI_PROF_PIPE_TENSOR_ACTIVE{gpu="2",UUID="GPU-00000002-1111-2222-3333-444455556666",device="nvidia2",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0-1",container="main"} 0
    DCGM_FI_PROF_PIPE_TENSOR_ACTIVE{gpu="3",UUID="GPU-00000003-1111-2222-3333-444455556666",device="nvidia3",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0-1",container="main"} 0
    # TYPE DCGM_FI_PROF_DRAM_ACTIVE gauge
    DCGM_FI_PROF_DRAM_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0",container="main"} 0
    DCGM_FI_PROF_DRAM_ACTIVE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0",container="main"} 0
    DCGM_FI_PROF_DRAM_ACTIVE{gpu="2",UUID="GPU-00000002-1111-2222-3333-444455556666",device="nvidia2",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0-1",container="main"} 0
    DCGM_FI_PROF_DRAM_ACTIVE{gpu="3",UUID="GPU-00000003-1111-2222-3333-444455556666",device="nvidia3",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="chat-0-1",container="main"} 0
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
    kube_pod_created{namespace="red",pod="chat-0",uid="pod-chat-0"} 0
    kube_pod_created{namespace="red",pod="chat-0-1",uid="pod-chat-0-1"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="chat-0",uid="pod-chat-0"} 1
    kube_pod_start_time{namespace="red",pod="chat-0-1",uid="pod-chat-0-1"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="chat-0",uid="pod-chat-0",container="main",node="n1",resource="nvidia_com_gpu",unit="integer"} 2
    kube_pod_container_resource_requests{namespace="red",pod="chat-0-1",uid="pod-chat-0-1",container="main",node="n1",resource="nvidia_com_gpu",unit="integer"} 2
