about: An MPIJob's Worker without `replicas` has no pods.
expect:
- query: sum by (workload) (workload:labelgraft_devices:pending{node=""})
  gives: {}
variants:
- about: A PyTorchJob's Worker without `replicas` has one.
  replace: [[MPIJob, PyTorchJob], [mpiReplicaSpecs, pytorchReplicaSpecs], [v2beta1, v1]]
  expect: [{query: 'sum by (workload) (workload:labelgraft_devices:pending{node=""})', gives: {'{workload="m"}': 8}}]
- about: A finished Volcano Job waited three minutes to run, while its pod is there.
  add:
  - &finished
    apiVersion: batch.volcano.sh/v1alpha1
    kind: Job
    metadata: &v {name: v, namespace: red, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec: &task {tasks: [{replicas: 1, template: {spec: &one {containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}}]}
    status:
      state: {phase: Completed, lastTransitionTime: '1970-01-01T00:05:00Z'}
      conditions: [{status: Pending}, &running {status: Running, lastTransitionTime: '1970-01-01T00:03:00Z'}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: v-0, namespace: red, ownerReferences: [{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, name: v, controller: true}]}
    spec: *one
    status: {phase: Succeeded, startTime: '1970-01-01T00:02:00Z'}
  expect: &three_minutes [{query: 'sum(workload_job:labelgraft_wait_seconds:max)', gives: {'{}': 180}}]
- about: And after its pod has gone.
  add: [*finished]
  expect: *three_minutes
- about: A Volcano Job is restarted at minute 5, and has waited since.
  add:
  - apiVersion: batch.volcano.sh/v1alpha1
    kind: Job
    metadata: *v
    spec: *task
    status:
      state: {phase: Pending}
      conditions: [*running, {status: Restarting, lastTransitionTime: '1970-01-01T00:05:00Z'}, {status: Pending}]
  expect:
  - {query: 'sum(workload:labelgraft_wait_seconds:max)', gives: {'{}': 120}}
  - {query: 'sum(workload_job:labelgraft_wait_seconds:max)', gives: {'{}': 120}}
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
  - apiVersion: kubeflow.org/v2beta1
    kind: MPIJob
    metadata: {name: m, namespace: red, uid: mpijob-m, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      mpiReplicaSpecs:
        Launcher:
          template:
            spec:
              containers:
              - name: main
                resources: {}
        Worker:
          template:
            spec:
              containers:
              - name: main
                resources:
                  limits: {nvidia.com/gpu: '8'}
                  requests: {nvidia.com/gpu: '8'}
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
