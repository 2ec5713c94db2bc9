about: 'KAI: a reservation pod has the card. One pod asked for half, one for 20000 of its 81559 MiB.'
expect:
- query: sum by (gpu, pod, sharing) (labelgraft_gpu_share)
  gives: {'{gpu="0", pod="a", sharing="vgpu"}': 0.5, '{gpu="0", pod="b", sharing="vgpu"}': 0.25, '{gpu="0", sharing="vgpu"}': 0.25}
- query: sum by (pod) (labelgraft_gpu_power_watts{pod!=""})
  gives: {'{pod="a"}': 200, '{pod="b"}': 100}
- query: sum by (pod) (labelgraft_gpu_unplaced)
  gives: {}
variants:
- about: Run:ai has another namespace for its reservation pods.
  replace: [[kai-resource-reservation, runai-reservation]]
- about: A namespace of one's own is named in the config.
  config: {upstreams: {dcgm: {ledger: {reservation_namespaces: [gpu-holds]}}}}
  replace: [[kai-resource-reservation, gpu-holds]]
- about: It is not named there. The card is then not billed to the reservation pod.
  replace: [[kai-resource-reservation, gpu-holds]]
  alerts: [GpuExporterNamesNoPods]
  expect:
  - query: sum by (pod, sharing) (labelgraft_gpu_share)
    gives: {'{pod="r0", sharing="unknown"}': 1}
- about: A pod on several cards has a label for each group.
  patch: {Pod/a: {metadata: {labels: {runai-gpu-group: null, runai-gpu-group/g1: g1}}}}
- about: A tenant's pod that poses as a reservation pod keeps the card that the exporter says it has.
  alerts: [GpuExporterNamesNoPods]
  replace: [['namespace: kai-resource-reservation', 'namespace: red'], ['namespace="kai-resource-reservation"', 'namespace="red"']]
  expect:
  - query: sum by (pod) (labelgraft_gpu_share)
    gives: {'{pod="r0"}': 1}
  - query: sum by (pod) (labelgraft_gpu_unplaced)
    gives: {'{pod="a"}': 0.5, '{pod="b"}': 20000}
- about: An amount of memory is no share without the size of the card.
  patch: {Node/n1: {metadata: {labels: null}}}
  expect:
  - query: sum by (sharing) (labelgraft_gpu_share)
    gives: {'{sharing="unknown"}': 1}
- about: A claim for a network card takes nothing from a fraction.
  patch:
    Pod/a: {spec: {containers: [{resources: {claims: [{name: nic}]}}], resourceClaims: [{name: nic, resourceClaimName: nic}]}}
- about: A pod that joins a group whose users have BindRequests takes nothing from them.
  add:
  - {apiVersion: scheduling.run.ai/v1alpha2, kind: BindRequest, metadata: {name: a, namespace: red, ownerReferences: [{kind: Pod, name: a, uid: pod-a}]},
    spec: {selectedNode: n1, selectedGPUGroups: [g1], receivedResourceType: Fraction, receivedGPU: {count: 1, portion: '0.50'}}}
  - {apiVersion: scheduling.run.ai/v1alpha2, kind: BindRequest, metadata: {name: b, namespace: blue, ownerReferences: [{kind: Pod, name: b, uid: pod-b}]},
    spec: {selectedNode: n1, selectedGPUGroups: [g1], receivedResourceType: Fraction, receivedGPU: {count: 1, portion: '0.25'}}}
  - {apiVersion: v1, kind: Pod, metadata: {name: c, namespace: red, uid: pod-c, labels: {runai-gpu-group: g1}},
    spec: {nodeName: n1, containers: [{name: main}]}, status: {phase: Running}}
- about: A pod of another scheduler that names a group which is not there has asked for nothing.
  add:
  - {apiVersion: v1, kind: Pod, metadata: {name: c, namespace: red, uid: pod-c, labels: {runai-gpu-group: x}, annotations: {gpu-fraction: '0.5'}},
    spec: {nodeName: n1, containers: [{name: main}]}, status: {phase: Running}}
- about: A fraction counts to its last digit while it rounds to its BindRequest's, and one of an earlier pod counts for nothing.
  patch: {Pod/a: {metadata: {annotations: {gpu-fraction: '0.125'}}}}
  alerts: [GpuExporterNamesNoPods]
  add:
  - {apiVersion: scheduling.run.ai/v1alpha2, kind: BindRequest, metadata: {name: a, namespace: red, ownerReferences: [{kind: Pod, name: a, uid: pod-a}]},
    spec: {selectedNode: n1, selectedGPUGroups: [g1], receivedResourceType: Fraction, receivedGPU: {count: 1, portion: '0.12'}}}
  - {apiVersion: scheduling.run.ai/v1alpha2, kind: BindRequest, metadata: {name: b, namespace: blue, ownerReferences: [{kind: Pod, name: b, uid: earlier-pod-b}]},
    spec: {selectedNode: n1, selectedGPUGroups: [g1], receivedResourceType: Fraction, receivedGPU: {count: 1, portion: '0.75'}}}
  expect:
  - query: sum by (pod) (labelgraft_gpu_share{pod!="", sharing="vgpu"})
    gives: {'{pod="a"}': 0.125}
  - query: sum by (pod) (labelgraft_gpu_unplaced)
    gives: {'{pod="b"}': 20000}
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
    metadata: {name: kai-resource-reservation, uid: namespace-kai-resource-reservation, creationTimestamp: '1970-01-01T00:00:00Z'}
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: red
      uid: namespace-red
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {team: red}
  - apiVersion: v1
    kind: Node
    metadata:
      name: n1
      uid: node-n1
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {nvidia.com/gpu.memory: '81559'}
    status:
      capacity: {nvidia.com/gpu: '1'}
      allocatable: {nvidia.com/gpu: '1'}
      conditions:
      - {type: Ready, status: 'True'}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: r0
      namespace: kai-resource-reservation
      uid: pod-r0
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {runai-gpu-group: g1}
      annotations: {run.ai/reserve_for_gpu_index: GPU-00000000-1111-2222-3333-444455556666}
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
  - apiVersion: v1
    kind: Pod
    metadata:
      name: a
      namespace: red
      uid: pod-a
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {runai-gpu-group: g1}
      annotations: {gpu-fraction: '0.5', received-resource-type: Fraction}
    spec:
      nodeName: n1
      containers:
      - name: main
        resources: {}
      schedulerName: kai-scheduler
    status:
      phase: Running
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          running: {startedAt: '1970-01-01T00:00:00Z'}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: b
      namespace: blue
      uid: pod-b
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {runai-gpu-group: g1}
      annotations: {gpu-memory: '20000', received-resource-type: Fraction}
    spec:
      nodeName: n1
      containers:
      - name: main
        resources: {}
      schedulerName: kai-scheduler
    status:
      phase: Running
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          running: {startedAt: '1970-01-01T00:00:00Z'}
  dcgm: |
    # TYPE DCGM_FI_DEV_GPU_UTIL gauge
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="kai-resource-reservation",pod="r0",container="main"} 90
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="kai-resource-reservation",pod="r0",container="main"} 300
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
    kube_pod_created{namespace="kai-resource-reservation",pod="r0",uid="pod-r0"} 0
    kube_pod_created{namespace="red",pod="a",uid="pod-a"} 0
    kube_pod_created{namespace="blue",pod="b",uid="pod-b"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="kai-resource-reservation",pod="r0",uid="pod-r0"} 1
    kube_pod_start_time{namespace="red",pod="a",uid="pod-a"} 1
    kube_pod_start_time{namespace="blue",pod="b",uid="pod-b"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="kai-resource-reservation",pod="r0",uid="pod-r0",container="main",node="n1",resource="nvidia_com_gpu",unit="integer"} 1
