about: Kueue holds the leader and the worker of a LeaderWorkerSet behind its gate.
expect:
- query: sum by (workload) (workload:labelgraft_devices:pending{node=""})
  gives: {'{workload="chat"}': 16}
- query: sum by (workload, source) (workload:labelgraft_waiting:info)
  gives: {'{workload="chat", source="kueue"}': 1}
variants:
- about: The worker is not made yet, and still waits. A server is no job.
  patch: {Pod/chat-0-1: null}
  expect:
  - {query: 'sum by (workload) (workload:labelgraft_devices:pending{node=""})', gives: {'{workload="chat"}': 16}}
  - {query: 'labelgraft_job_state', gives: {}}
- about: Kueue has given it up, so its gated pods wait for nothing.
  patch: {Workload/leaderworkerset-chat-0-1f2e3: {spec: {active: false}}}
  expect: [{query: 'workload:labelgraft_waiting:info or workload:labelgraft_devices:pending', gives: {}}]
- about: Its pods are those of an InferenceService, and count once.
  replace: [['labels: {leaderworkerset.sigs', 'labels: {serving.kserve.io/inferenceservice: chat, leaderworkerset.sigs']]
  expect: [{query: 'sum(workload:labelgraft_devices:pending)', gives: {'{}': 16}}]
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
      capacity: {nvidia.com/gpu: '1'}
      allocatable: {nvidia.com/gpu: '1'}
      conditions:
      - {type: Ready, status: 'True'}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: chat-0
      namespace: red
      uid: pod-chat-0
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {leaderworkerset.sigs.k8s.io/name: chat, kueue.x-k8s.io/queue-name: research}
      ownerReferences:
      - {apiVersion: apps/v1, kind: StatefulSet, name: chat, uid: statefulset-chat, controller: true}
    spec:
      containers:
      - name: main
        resources:
          limits: {nvidia.com/gpu: '8'}
          requests: {nvidia.com/gpu: '8'}
      schedulingGates:
      - {name: kueue.x-k8s.io/admission}
    status:
      phase: Pending
      conditions:
      - {type: PodScheduled, status: 'False', reason: SchedulingGated, message: '', lastTransitionTime: '1970-01-01T00:00:00Z'}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: chat-0-1
      namespace: red
      uid: pod-chat-0-1
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {leaderworkerset.sigs.k8s.io/name: chat, kueue.x-k8s.io/queue-name: research}
      ownerReferences:
      - {apiVersion: apps/v1, kind: StatefulSet, name: chat-0, uid: statefulset-chat-0, controller: true}
    spec:
      containers:
      - name: main
        resources:
          limits: {nvidia.com/gpu: '8'}
          requests: {nvidia.com/gpu: '8'}
      schedulingGates:
      - {name: kueue.x-k8s.io/admission}
    status:
      phase: Pending
      conditions:
      - {type: PodScheduled, status: 'False', reason: SchedulingGated, message: '', lastTransitionTime: '1970-01-01T00:00:00Z'}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Workload
    metadata:
      name: leaderworkerset-chat-0-1f2e3
      namespace: red
      uid: workload-leaderworkerset-chat-0-1f2e3
      creationTimestamp: '1970-01-01T00:00:00Z'
      ownerReferences:
      - {apiVersion: leaderworkerset.x-k8s.io/v1, kind: LeaderWorkerSet, name: chat, uid: leaderworkerset-chat, controller: true}
    spec:
      active: true
      queueName: research
      podSets:
      - name: set-0
        count: 1
        template:
          spec:
            containers:
            - name: main
              resources:
                limits: {nvidia.com/gpu: '8'}
                requests: {nvidia.com/gpu: '8'}
      - name: set-1
        count: 1
        template:
          spec:
            containers:
            - name: main
              resources:
                limits: {nvidia.com/gpu: '8'}
                requests: {nvidia.com/gpu: '8'}
    status:
      conditions:
      - {type: QuotaReserved, status: 'False', reason: Pending, message: insufficient unused quota for nvidia.com/gpu, lastTransitionTime: '1970-01-01T00:00:00Z'}
  dcgm: |
    # TYPE DCGM_FI_DEV_GPU_UTIL gauge
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 0
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 60
  ksm: |
    # TYPE kube_namespace_created gauge
    kube_namespace_created{namespace="red"} 0
    # TYPE kube_node_status_capacity gauge
    kube_node_status_capacity{node="n1",resource="nvidia_com_gpu",unit="integer"} 1
    # TYPE kube_node_status_allocatable gauge
    kube_node_status_allocatable{node="n1",resource="nvidia_com_gpu",unit="integer"} 1
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
    # TYPE kube_pod_created gauge
    kube_pod_created{namespace="red",pod="chat-0",uid="pod-chat-0"} 0
    kube_pod_created{namespace="red",pod="chat-0-1",uid="pod-chat-0-1"} 0
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="chat-0",uid="pod-chat-0",container="main",node="",resource="nvidia_com_gpu",unit="integer"} 8
    kube_pod_container_resource_requests{namespace="red",pod="chat-0-1",uid="pod-chat-0-1",container="main",node="",resource="nvidia_com_gpu",unit="integer"} 8
