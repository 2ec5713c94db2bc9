about: A Job asks for 16 GPUs a pod, and the only node has 2 and is empty. No packing would help, so nothing is stranded.
expect:
- query: sum(labelgraft_cluster_stranded_devices > 0)
  gives: {}
- query: sum by (workload) (workload:labelgraft_devices:pending{node=""})
  gives: {'{workload="typo"}': 16}
variants:
- about: A node of 16 would take it but for a small pod, so all that is free is stranded.
  add:
  - {apiVersion: v1, kind: Node, metadata: {name: n2}, status: {allocatable: {nvidia.com/gpu: 16}}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: small, namespace: blue}
    spec: {nodeName: n2, containers: [{name: main, resources: {limits: {nvidia.com/gpu: 1}}}]}
    status: {phase: Pending}
  expect: [{query: 'sum(labelgraft_cluster_stranded_devices)', gives: {'{}': 17}}]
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
      capacity: {nvidia.com/gpu: '2'}
      allocatable: {nvidia.com/gpu: '2'}
      conditions:
      - {type: Ready, status: 'True'}
  - apiVersion: batch/v1
    kind: Job
    metadata:
      name: typo
      namespace: red
      uid: job-typo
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
              limits: {nvidia.com/gpu: '16'}
              requests: {nvidia.com/gpu: '16'}
    status: {}
  dcgm: |
    # TYPE DCGM_FI_DEV_GPU_UTIL gauge
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 0
    DCGM_FI_DEV_GPU_UTIL{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 0
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 60
    DCGM_FI_DEV_POWER_USAGE{gpu="1",UUID="GPU-00000001-1111-2222-3333-444455556666",device="nvidia1",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1"} 60
  ksm: |
    # TYPE kube_namespace_created gauge
    kube_namespace_created{namespace="red"} 0
    # TYPE kube_node_status_capacity gauge
    kube_node_status_capacity{node="n1",resource="nvidia_com_gpu",unit="integer"} 2
    # TYPE kube_node_status_allocatable gauge
    kube_node_status_allocatable{node="n1",resource="nvidia_com_gpu",unit="integer"} 2
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
