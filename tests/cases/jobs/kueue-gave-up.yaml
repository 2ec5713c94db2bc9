about: Kueue has deactivated one Job after too many tries, and will never admit it. Only the other waits.
expect:
- query: sum by (workload) (workload:labelgraft_devices:pending{node=""})
  gives: {'{workload="live"}': 4}
variants:
- about: The one that is given up is stopped.
  expect:
  - query: sum by (job_kind, job_name, state) (labelgraft_job_state)
    gives: {'{job_kind="Job", job_name="dead", state="stopped"}': 1, '{job_kind="Job", job_name="live", state="waiting"}': 1}
- about: Someone makes it active again at minute 5, and it has waited since.
  patch:
    Workload/job-dead-4c5d6:
      spec: {active: true}
      status: {conditions: [{}, {}, {status: 'True', reason: Reactivated, lastTransitionTime: '1970-01-01T00:05:00Z'}]}
  expect:
  - {query: 'sum by (workload) (workload:labelgraft_wait_seconds:max)', gives: {'{workload="dead"}': 120, '{workload="live"}': 420}}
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
  - apiVersion: batch/v1
    kind: Job
    metadata:
      name: dead
      namespace: red
      uid: job-dead
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {kueue.x-k8s.io/queue-name: research}
    spec:
      suspend: true
      parallelism: 2
      completions: 2
      template:
        spec:
          containers:
          - name: main
            resources:
              limits: {nvidia.com/gpu: '8'}
              requests: {nvidia.com/gpu: '8'}
    status: {}
  - apiVersion: batch/v1
    kind: Job
    metadata:
      name: live
      namespace: red
      uid: job-live
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {kueue.x-k8s.io/queue-name: research}
    spec:
      suspend: true
      parallelism: 1
      completions: 1
      template:
        spec:
          containers:
          - name: main
            resources:
              limits: {nvidia.com/gpu: '4'}
              requests: {nvidia.com/gpu: '4'}
    status: {}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Workload
    metadata:
      name: job-live-1a2b3
      namespace: red
      uid: workload-job-live-1a2b3
      creationTimestamp: '1970-01-01T00:00:00Z'
      ownerReferences:
      - {apiVersion: batch/v1, kind: Job, name: live, uid: job-live, controller: true}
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
                limits: {nvidia.com/gpu: '4'}
                requests: {nvidia.com/gpu: '4'}
    status:
      conditions:
      - {type: QuotaReserved, status: 'False', reason: Pending, message: insufficient unused quota for nvidia.com/gpu, lastTransitionTime: '1970-01-01T00:00:00Z'}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Workload
    metadata:
      name: job-dead-4c5d6
      namespace: red
      uid: workload-job-dead-4c5d6
      creationTimestamp: '1970-01-01T00:00:00Z'
      ownerReferences:
      - {apiVersion: batch/v1, kind: Job, name: dead, uid: job-dead, controller: true}
    spec:
      active: false
      queueName: research
      podSets:
      - name: set-0
        count: 2
        template:
          spec:
            containers:
            - name: main
              resources:
                limits: {nvidia.com/gpu: '8'}
                requests: {nvidia.com/gpu: '8'}
    status:
      conditions:
      - {type: QuotaReserved, status: 'False', reason: Pending, message: The workload is deactivated, lastTransitionTime: '1970-01-01T00:00:00Z'}
      - {type: Evicted, status: 'True', reason: DeactivatedDueToRequeuingLimitExceeded, message: '', lastTransitionTime: '1970-01-01T00:00:00Z'}
      - {type: Requeued, status: 'False', reason: Deactivated, message: '', lastTransitionTime: '1970-01-01T00:00:00Z'}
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
