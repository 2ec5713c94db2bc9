about: Of three indexes one is done, one has failed for good and one runs. Nothing waits.
expect:
- query: sum by (workload) (workload:labelgraft_devices:pending{node=""})
  gives: {}
- query: sum(pod:labelgraft_devices:running)
  gives: {'{}': 1}
variants:
- about: Its pod is preempted by the scheduler. The one that takes its place has waited only since it was made.
  replace: &no_pod [[',namespace="red",pod="sweep-2-q8w7e",container="main"} 90', '} 0'], [',namespace="red",pod="sweep-2-q8w7e",container="main"}', '}']]
  patch:
    Pod/sweep-2-q8w7e:
      metadata: {creationTimestamp: '1970-01-01T00:06:00Z'}
      spec: {nodeName: null}
      status: {phase: Pending, startTime: null, containerStatuses: null}
  expect:
  - {query: 'sum(workload:labelgraft_wait_seconds:max)', gives: {'{}': 60}}
  - {query: 'sum(workload_job:labelgraft_wait_seconds:max)', gives: {'{}': 60}}
- about: No pod has taken its place yet, and since when it lacks one cannot be told.
  replace: *no_pod
  patch: {Pod/sweep-2-q8w7e: null}
  expect:
  - {query: 'sum by (workload) (workload:labelgraft_devices:pending{node=""})', gives: {'{workload="sweep"}': 1}}
  - {query: 'sum(workload:labelgraft_wait_seconds:max)', gives: {}}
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
      name: sweep
      namespace: red
      uid: job-sweep
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {kueue.x-k8s.io/queue-name: research}
    spec:
      completionMode: Indexed
      completions: 3
      parallelism: 3
      backoffLimitPerIndex: 0
      template:
        spec:
          containers:
          - name: main
            resources:
              limits: {nvidia.com/gpu: '1'}
              requests: {nvidia.com/gpu: '1'}
    status: {startTime: '1970-01-01T00:00:00Z', active: 1, succeeded: 1, failed: 1, completedIndexes: '0', failedIndexes: '1'}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: sweep-2-q8w7e
      namespace: red
      uid: pod-sweep-2-q8w7e
      creationTimestamp: '1970-01-01T00:00:00Z'
      ownerReferences:
      - {apiVersion: batch/v1, kind: Job, name: sweep, uid: job-sweep, controller: true}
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
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="sweep-2-q8w7e",container="main"} 90
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="sweep-2-q8w7e",container="main"} 300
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
    kube_pod_created{namespace="red",pod="sweep-2-q8w7e",uid="pod-sweep-2-q8w7e"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="sweep-2-q8w7e",uid="pod-sweep-2-q8w7e"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="sweep-2-q8w7e",uid="pod-sweep-2-q8w7e",container="main",node="n1",resource="nvidia_com_gpu",unit="integer"} 1
