about: A Job has its quota, and Kueue waits for the autoscaler's nodes. Kueue holds it, not its owner.
expect:
- query: sum by (workload) (workload:labelgraft_devices:pending{node=""})
  gives: {'{workload="wide"}': 16}
- query: sum by (workload, source) (workload:labelgraft_waiting:info)
  gives: {'{workload="wide", source="kueue"}': 1}
variants:
- about: The reason names the check.
  expect:
  - query: sum by (source, reason, message) (workload:labelgraft_waiting:info)
    gives: {'{source="kueue", reason="UnsatisfiedAdmissionChecks", message="provision is Pending: no capacity yet"}': 1}
- about: Kueue has not yet looked at it.
  patch: {Workload/job-wide-6e5d4: {status: null}}
  expect: [{query: 'sum by (source, reason, message) (workload:labelgraft_waiting:info)', gives: {'{source="kueue", reason="Pending"}': 1}}]
- about: The Job's own object cannot be read.
  patch: {Job/wide: null}
- about: MultiKueue will run it on another cluster, and its Workload does not bring it back.
  patch: {Job/wide: {spec: {managedBy: kueue.x-k8s.io/multikueue}}}
  expect: [{query: 'workload:labelgraft_devices:pending or labelgraft_job_state', gives: {}}]
- about: A TrainJob is past its deadline and has no JobSet. Only its Workload says that it wanted GPUs.
  patch:
    Job/wide: null
    Workload/job-wide-6e5d4:
      metadata: {ownerReferences: [{apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainJob}]}
      status: {conditions: [{type: Finished, reason: Failed}]}
  add:
  - apiVersion: trainer.kubeflow.org/v1alpha1
    kind: TrainJob
    metadata: {name: wide, namespace: red}
    status: {conditions: [{type: Failed, status: 'True', reason: DeadlineExceeded, lastTransitionTime: '1970-01-01T00:01:00Z'}]}
  expect:
  - {query: 'sum by (job_kind, job_name, state) (labelgraft_job_state)', gives: {'{job_kind="TrainJob", job_name="wide", state="failed"}': 1}}
  - {query: 'sum by (workload) (workload:labelgraft_devices:pending{node=""})', gives: {}}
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
      name: wide
      namespace: red
      uid: job-wide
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
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Workload
    metadata:
      name: job-wide-6e5d4
      namespace: red
      uid: workload-job-wide-6e5d4
      creationTimestamp: '1970-01-01T00:00:00Z'
      ownerReferences:
      - {apiVersion: batch/v1, kind: Job, name: wide, uid: job-wide, controller: true}
    spec:
      active: true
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
      - {type: QuotaReserved, status: 'True', reason: QuotaReserved, message: '', lastTransitionTime: '1970-01-01T00:00:00Z'}
      admissionChecks:
      - {name: provision, state: Pending, message: no capacity yet, lastTransitionTime: '1970-01-01T00:00:00Z'}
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
