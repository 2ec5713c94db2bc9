about: A JobSet's first stage has succeeded, and its pods went with their nodes. The second runs, and nothing waits.
expect:
- query: sum by (workload) (workload:labelgraft_devices:pending{node=""})
  gives: {}
variants:
- about: Only three of its four Jobs have succeeded, and the fourth has no pod.
  replace: [['succeeded: 4', 'succeeded: 3']]
  expect: [{query: 'sum by (workload) (workload:labelgraft_devices:pending{node=""})', gives: {'{workload="s"}': 8}}]
- about: The pod of one of those three is still there, and counts once.
  replace: [['succeeded: 4', 'succeeded: 3']]
  add:
  - apiVersion: v1
    kind: Pod
    metadata:
      name: s-prepare-0-0
      namespace: red
      labels: {jobset.sigs.k8s.io/jobset-name: s, jobset.sigs.k8s.io/replicatedjob-name: prepare}
    spec: {nodeName: n1, containers: [{name: main, resources: {limits: {nvidia.com/gpu: 8}}}]}
    status: {phase: Succeeded}
  expect: [{query: 'sum by (workload) (workload:labelgraft_devices:pending{node=""})', gives: {'{workload="s"}': 8}}]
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
  - apiVersion: jobset.x-k8s.io/v1alpha2
    kind: JobSet
    metadata: {name: s, namespace: red, uid: jobset-s, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      replicatedJobs:
      - name: prepare
        replicas: 4
        template:
          spec:
            parallelism: 1
            completions: 1
            template:
              spec:
                containers:
                - name: main
                  resources:
                    limits: {nvidia.com/gpu: '8'}
                    requests: {nvidia.com/gpu: '8'}
      - name: train
        replicas: 1
        template:
          spec:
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
      replicatedJobsStatus:
      - {name: prepare, succeeded: 4, active: 0}
      - {name: train, active: 1, ready: 1}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: s-train-0-0
      namespace: red
      uid: pod-s-train-0-0
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {jobset.sigs.k8s.io/jobset-name: s, jobset.sigs.k8s.io/replicatedjob-name: train}
      ownerReferences:
      - {apiVersion: batch/v1, kind: Job, name: s-train-0, uid: job-s-train-0, controller: true}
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
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="s-train-0-0",container="main"} 90
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="s-train-0-0",container="main"} 300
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
    kube_pod_created{namespace="red",pod="s-train-0-0",uid="pod-s-train-0-0"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="s-train-0-0",uid="pod-s-train-0-0"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="s-train-0-0",uid="pod-s-train-0-0",container="main",node="n1",resource="nvidia_com_gpu",unit="integer"} 1
