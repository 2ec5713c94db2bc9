about: Kueue holds a RayCluster of 3 workers with 4 GPUs each. It has no pods, and its Workload has its size.
expect:
- query: sum by (team, workload, queue) (workload:labelgraft_devices:pending)
  gives: {'{team="red", workload="tune", queue="research"}': 12}
variants:
- about: It is a job that waits.
  expect: [{query: 'sum by (job_kind, job_name, state) (labelgraft_job_state)', gives: {'{job_kind="RayCluster", job_name="tune", state="waiting"}': 1}}]
- about: One of its workers has done its work.
  patch: {Workload/raycluster-tune-5f6a7: {status: {reclaimablePods: [{name: set-1, count: 1}]}}}
  expect: [{query: 'sum by (workload) (workload:labelgraft_devices:pending{node=""})', gives: {'{workload="tune"}': 8}}]
- about: It is admitted, so only its pods can wait.
  patch: {Workload/raycluster-tune-5f6a7: {status: &admitted {conditions: [{status: 'True'}, {type: Admitted, status: 'True'}]}}}
  expect: [{query: 'sum by (workload) (workload:labelgraft_devices:pending{node=""})', gives: {}}]
- about: It has failed.
  patch: {Workload/raycluster-tune-5f6a7: {status: {conditions: [{type: Finished, status: 'True', reason: Failed}]}}}
  expect: [{query: 'sum by (job_kind, job_name, state) (labelgraft_job_state)', gives: {'{job_kind="RayCluster", job_name="tune", state="failed"}': 1}}]
- about: Another Workload has taken this one's place, which is no verdict.
  patch: {Workload/raycluster-tune-5f6a7: {status: {conditions: [{type: Finished, status: 'True', reason: WorkloadSliceReplaced}]}}}
  expect: [{query: 'labelgraft_job_state', gives: {}}]
- about: An AppWrapper is admitted, and has made a Job. That is one job.
  patch: {Workload/raycluster-tune-5f6a7: {metadata: {ownerReferences: [{kind: AppWrapper}]}, status: *admitted}}
  add:
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: inner, namespace: red, ownerReferences: [{kind: AppWrapper, name: tune, controller: true}]}
    spec: {parallelism: 3, template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 4}}}]}}}
  expect:
  - {query: 'sum by (job_kind, job_name, state) (labelgraft_job_state)', gives: {'{job_kind="Job", job_name="inner", state="waiting"}': 1}}
  - {query: 'sum by (workload) (workload:labelgraft_devices:pending{node=""})', gives: {'{workload="inner"}': 12}}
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
  - apiVersion: ray.io/v1
    kind: RayCluster
    metadata:
      name: tune
      namespace: red
      uid: raycluster-tune
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {kueue.x-k8s.io/queue-name: research}
    spec:
      suspend: true
      headGroupSpec:
        template:
          spec:
            containers:
            - name: main
              resources: {}
      workerGroupSpecs:
      - groupName: gpu
        replicas: 3
        template:
          spec:
            containers:
            - name: main
              resources:
                limits: {nvidia.com/gpu: '4'}
                requests: {nvidia.com/gpu: '4'}
    status: {state: suspended}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Workload
    metadata:
      name: raycluster-tune-5f6a7
      namespace: red
      uid: workload-raycluster-tune-5f6a7
      creationTimestamp: '1970-01-01T00:00:00Z'
      ownerReferences:
      - {apiVersion: ray.io/v1, kind: RayCluster, name: tune, uid: raycluster-tune, controller: true}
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
              resources: {}
      - name: set-1
        count: 3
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
