about: A Job runs from its first minute, and is preempted at minute 40. Five minutes later it has waited five minutes.
expect:
- query: sum(workload:labelgraft_wait_seconds:max)
  gives: {'{}': 300}
variants:
- about: The job's own wait is the same.
  expect: [{query: 'sum(workload_job:labelgraft_wait_seconds:max)', gives: {'{}': 300}}]
- about: With no Workload, the Job's suspension tells.
  patch: {Workload/job-long-7b8c9: null}
- about: It is admitted again, and its new pod starts two minutes after it was preempted.
  patch:
    Workload/job-long-7b8c9:
      status:
        conditions:
        - &yes {status: 'True', lastTransitionTime: '1970-01-01T00:42:00Z'}
        - {status: 'False', reason: QuotaReserved, lastTransitionTime: '1970-01-01T00:42:00Z'}
        - *yes
    Job/long: {spec: {suspend: false}, status: {startTime: '1970-01-01T00:42:00Z', conditions: null}}
  add:
  - &again
    apiVersion: v1
    kind: Pod
    metadata:
      name: long-again
      namespace: red
      creationTimestamp: '1970-01-01T00:42:00Z'
      ownerReferences: [{apiVersion: batch/v1, kind: Job, name: long, controller: true}]
    spec: {nodeName: n2, containers: [{name: main, resources: {limits: {nvidia.com/gpu: 1}}}]}
    status: {phase: Pending, startTime: '1970-01-01T00:42:00Z'}
  expect: [{query: 'sum(workload_job:labelgraft_wait_seconds:max)', gives: {'{}': 120}}]
- about: It was never preempted. A quota kept it from making its first pod until minute 42, which is its wait.
  patch:
    Workload/job-long-7b8c9: null
    Job/long: {spec: {suspend: false}, status: {startTime: '1970-01-01T00:00:00Z', conditions: null, failed: null}}
  add: [*again]
  expect: [{query: 'sum(workload_job:labelgraft_wait_seconds:max)', gives: {'{}': 2520}}]
- about: Its first pod has failed, so this one replaces it.
  patch:
    Workload/job-long-7b8c9: null
    Job/long: {spec: {suspend: false}, status: {startTime: '1970-01-01T00:00:00Z', conditions: null, failed: 1}}
  add: [*again]
  expect: [{query: 'sum(workload_job:labelgraft_wait_seconds:max)', gives: {'{}': 0}}]
phases:
- minutes: 40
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
      name: long
      namespace: red
      uid: job-long
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {kueue.x-k8s.io/queue-name: research}
    spec:
      suspend: false
      template:
        spec:
          containers:
          - name: main
            resources:
              limits: {nvidia.com/gpu: '1'}
              requests: {nvidia.com/gpu: '1'}
    status: {startTime: '1970-01-01T00:00:00Z', active: 1}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: long-x1y2z
      namespace: red
      uid: pod-long-x1y2z
      creationTimestamp: '1970-01-01T00:00:00Z'
      ownerReferences:
      - {apiVersion: batch/v1, kind: Job, name: long, uid: job-long, controller: true}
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
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="long-x1y2z",container="main"} 90
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="long-x1y2z",container="main"} 300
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
    kube_pod_created{namespace="red",pod="long-x1y2z",uid="pod-long-x1y2z"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="long-x1y2z",uid="pod-long-x1y2z"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="long-x1y2z",uid="pod-long-x1y2z",container="main",node="n1",resource="nvidia_com_gpu",unit="integer"} 1
- minutes: 6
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
      name: long
      namespace: red
      uid: job-long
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
              limits: {nvidia.com/gpu: '1'}
              requests: {nvidia.com/gpu: '1'}
    status:
      conditions:
      - {type: Suspended, status: 'True', reason: JobSuspended, message: '', lastTransitionTime: '1970-01-01T00:40:00Z'}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Workload
    metadata:
      name: job-long-7b8c9
      namespace: red
      uid: workload-job-long-7b8c9
      creationTimestamp: '1970-01-01T00:00:00Z'
      ownerReferences:
      - {apiVersion: batch/v1, kind: Job, name: long, uid: job-long, controller: true}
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
                limits: {nvidia.com/gpu: '1'}
                requests: {nvidia.com/gpu: '1'}
    status:
      conditions:
      - {type: QuotaReserved, status: 'False', reason: Pending, message: Preempted, lastTransitionTime: '1970-01-01T00:40:00Z'}
      - {type: Evicted, status: 'True', reason: Preempted, message: '', lastTransitionTime: '1970-01-01T00:40:00Z'}
      - {type: Admitted, status: 'False', reason: NoReservation, message: '', lastTransitionTime: '1970-01-01T00:40:00Z'}
      - {type: Requeued, status: 'True', reason: Preempted, message: '', lastTransitionTime: '1970-01-01T00:40:00Z'}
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
