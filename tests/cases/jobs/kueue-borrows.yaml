about: A ClusterQueue has no quota of its own, and has borrowed 8 GPUs from its cohort.
expect:
- query: sum(queue:labelgraft_devices:allocated)
  gives: {'{}': 8}
- query: sum(queue:labelgraft_devices:quota)
  gives: {}
variants:
- about: The Cohort has 16 GPUs of its own, and its parent 4 more. The parent names itself as its own.
  add:
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Cohort
    metadata: {name: all}
    spec: {parentName: top, resourceGroups: [{flavors: [{name: h100, resources: [{name: nvidia.com/gpu, nominalQuota: 16}]}]}]}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Cohort
    metadata: {name: top}
    spec: {parentName: top, resourceGroups: [{flavors: [{name: h100, resources: [{name: nvidia.com/gpu, nominalQuota: 4}]}]}]}
  expect:
  - query: sum by (queue) (queue_resource:labelgraft_devices:quota{source="kueue_cohort"})
    gives: {'{queue="all"}': 16, '{queue="top"}': 20}
  - query: sum by (queue) (queue_resource:labelgraft_devices:allocated{source="kueue_cohort"})
    gives: {'{queue="all"}': 8, '{queue="top"}': 8}
  - {query: 'sum(queue:labelgraft_devices:allocated)', gives: {'{}': 8}}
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
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: guest, uid: clusterqueue-guest, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      cohortName: all
      resourceGroups:
      - coveredResources: [nvidia.com/gpu]
        flavors:
        - name: h100
          resources:
          - {name: nvidia.com/gpu, nominalQuota: '0'}
    status:
      flavorsReservation:
      - name: h100
        resources:
        - {name: nvidia.com/gpu, total: '8', borrowed: '8'}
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
