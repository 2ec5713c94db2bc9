# One node with three cards: a job on the first, an idle server on the second, and the third free.
# Other jobs wait or have ended.
- {apiVersion: v1, kind: Namespace, metadata: {name: ml, labels: {team: vision, cost-center: cc-1}}}
- apiVersion: v1
  kind: Node
  metadata: {name: n1, labels: {node-pool: training, nvidia.com/gpu.product: A100}}
  status: {addresses: [{type: InternalIP, address: 192.0.2.1}]}
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: ml
    name: train-0
    labels:
      user: user-01
      kueue.x-k8s.io/queue-name: batch
      hbox.qihoo.net/trace.uname: user-01
      hbox.qihoo.net/trace.sid: s1
    ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train, controller: true}]
  spec: &one-gpu
    nodeName: n1
    containers: [{name: main, resources: {limits: {nvidia.com/gpu: "1"}}}]
  status: {phase: Running, podIP: 192.0.2.10}
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: ml
    name: chat-5d9-x
    labels: {user: user-02, kueue.x-k8s.io/queue-name: online, pod-template-hash: 5d9}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: chat-5d9, controller: true}]
  spec: *one-gpu
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: ml
    name: wait-0
    labels: {kueue.x-k8s.io/queue-name: batch}
    ownerReferences: [{apiVersion: batch/v1, kind: Job, name: wait, controller: true}]
  spec: {containers: [{name: main, resources: {limits: {nvidia.com/gpu: "1"}}}]}
  status: {phase: Pending}
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: ml
    name: done-0
    labels: {kueue.x-k8s.io/queue-name: batch}
    ownerReferences: [{apiVersion: batch/v1, kind: Job, name: done, controller: true}]
  spec: *one-gpu
  status: {phase: Succeeded}
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: ml
    name: broken-0
    labels: {kueue.x-k8s.io/queue-name: batch}
    ownerReferences: [{apiVersion: batch/v1, kind: Job, name: broken, controller: true}]
  spec: *one-gpu
  status: {phase: Failed}
- apiVersion: v1
  kind: Pod
  metadata: {namespace: ml, name: debug}
  spec:
    nodeName: n1
    containers: [{name: shell, env: [{name: NVIDIA_VISIBLE_DEVICES, value: GPU-2}]}]
  status: {phase: Running}
