# A cluster that gives every series of the ledger and of jobs. Its times count from the start of its history.
- {apiVersion: v1, kind: Namespace, metadata: {name: ml, labels: {team: vision, cost-center: cc-1}}}

# The exporter of n1 names every holder, that of n2 names none, and n3 has no exporter.
- apiVersion: v1
  kind: Node
  metadata: {name: n1, labels: &node {node-pool: training, nvidia.com/gpu.product: A100}}
  status:
    capacity: {nvidia.com/gpu: 5}
    allocatable: {nvidia.com/gpu: 4}
    conditions: &ready [{type: Ready, status: "True"}]
- apiVersion: v1
  kind: Node
  metadata: {name: n2, labels: *node}
  status: &one-card {capacity: {nvidia.com/gpu: 1}, allocatable: {nvidia.com/gpu: 1}, conditions: *ready}
- {apiVersion: v1, kind: Node, metadata: {name: n3, labels: *node}, status: *one-card}

# One job runs, one has ended and one waits.
- apiVersion: batch/v1
  kind: Job
  metadata: {namespace: ml, name: train, creationTimestamp: &created "1970-01-01T00:01:00Z"}
  spec: &job
    template:
      metadata: {labels: &labels {user: ada, kueue.x-k8s.io/queue-name: batch}}
      spec: {containers: &two-gpus [{name: main, resources: {limits: {nvidia.com/gpu: 2}}}]}
- apiVersion: batch/v1
  kind: Job
  metadata: {namespace: ml, name: done, creationTimestamp: *created}
  spec: *job
  status:
    startTime: &started "1970-01-01T00:02:00Z"
    completionTime: &ended "1970-01-01T00:03:00Z"
    conditions: [{type: Complete, status: "True", lastTransitionTime: *ended}]
- {apiVersion: batch/v1, kind: Job, metadata: {namespace: ml, name: wait, creationTimestamp: *created}, spec: *job}

- apiVersion: v1
  kind: Pod
  metadata:
    namespace: ml
    name: train-0
    labels: *labels
    ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train, controller: true}]
  spec: {nodeName: n1, containers: *two-gpus}
  status:
    phase: Running
    startTime: *started
    containerStatuses:
      - name: main
        state: &running {running: {startedAt: *started}}
        allocatedResourcesStatus: [{name: nvidia.com/gpu, resources: [{resourceID: GPU-0}, {resourceID: GPU-1}]}]
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: ml
    name: chat-5d9-x
    labels: {user: bo, kueue.x-k8s.io/queue-name: batch, pod-template-hash: 5d9}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: chat-5d9, controller: true}]
  spec: {nodeName: n1, containers: &one-gpu [{name: main, resources: {limits: {nvidia.com/gpu: 1}}}]}
  status: &runs {phase: Running, startTime: *started, containerStatuses: [{name: main, state: *running}]}
- apiVersion: v1
  kind: Pod
  metadata: {namespace: ml, name: unplaced, labels: *labels}
  spec: {nodeName: n2, containers: *one-gpu}
  status: *runs
- apiVersion: v1
  kind: Pod
  metadata: {namespace: ml, name: starting, labels: *labels}
  spec: {nodeName: n3, containers: *one-gpu}
  status: {phase: Pending}
- apiVersion: v1
  kind: Pod
  metadata: {namespace: ml, name: debug, labels: *labels}
  spec: {nodeName: n1, containers: [{name: main, env: [{name: NVIDIA_VISIBLE_DEVICES, value: GPU-4}]}]}
  status: *runs

- apiVersion: scheduling.volcano.sh/v1beta1
  kind: Queue
  metadata: {name: research}
  spec: {capability: {nvidia.com/gpu: 16}, deserved: {nvidia.com/gpu: 8}}
  status: {allocated: {nvidia.com/gpu: 2}}
- {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {namespace: ml, name: batch}, spec: {clusterQueue: all}}
