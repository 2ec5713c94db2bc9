about: AMD's cards count with NVIDIA's. The pod on partition 0 is idle, though its series have the card's work.
config:
  upstreams:
    amd: {kind: amd}
expect:
- query: sum by (modelName) (node:labelgraft_gpus:present)
  gives: {'{modelName="NVIDIA L4"}': 1, '{modelName="AMD Instinct MI300X OAM"}': 2}
- query: sum by (team) (owner:labelgraft_gpus:held)
  gives: {'{team="red"}': 1.5, '{team="blue"}': 0.5}
- query: sum by (pod) (row:labelgraft_gpus:idle)
  gives: {'{pod="b"}': 0.5}
- query: sum by (team) (owner:labelgraft_cost:per_hour)
  gives: {'{team="red"}': 2, '{team="blue"}': 1.5}
- query: sum by (resource) (node:labelgraft_devices:requested{node="n2"})
  gives: {'{resource="amd_com_dpx_nps1"}': 2, '{resource="amd_com_spx_nps1"}': 0}
- query: sum(node:labelgraft_faulty:bool)
  gives: {'{}': 0}
variants:
- about: One unhealthy partition makes its card and its node faulty.
  replace: [['pod="c",serial_number="S1"} 1', 'pod="c",serial_number="S1"} 0']]
  alerts: [GpuUnhealthy]
  expect:
  - query: sum by (node, reason) (node:labelgraft_fault:active)
    gives: {'{node="n2", reason="unhealthy"}': 1}
  - query: sum by (node, gpu) (ALERTS{alertname="GpuUnhealthy", alertstate="firing"})
    gives: {'{node="n2", gpu="1"}': 1}
phases:
- minutes: 8
  objects:
  - apiVersion: v1
    kind: Namespace
    metadata: {name: blue, uid: namespace-blue, labels: {team: blue}}
  - apiVersion: v1
    kind: Namespace
    metadata: {name: red, uid: namespace-red, labels: {team: red}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, uid: node-n1}
    status:
      capacity: {nvidia.com/gpu: '1'}
      allocatable: {nvidia.com/gpu: '1'}
  - apiVersion: v1
    kind: Node
    metadata: {name: n2, uid: node-n2, labels: {amd.com/gpu.product-name: AMD_Instinct_MI300X_OAM}}
    status:
      capacity: {amd.com/spx_nps1: '1', amd.com/dpx_nps1: '2'}
      allocatable: {amd.com/spx_nps1: '1', amd.com/dpx_nps1: '2'}
  - apiVersion: v1
    kind: Pod
    metadata: {name: a, namespace: red, uid: pod-a, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      nodeName: n1
      containers: [{name: main, resources: {limits: {nvidia.com/gpu: '1'}}}]
    status: {phase: Running, startTime: '1970-01-01T00:00:00Z'}
  - apiVersion: v1
    kind: Pod
    metadata: {name: b, namespace: blue, uid: pod-b, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      nodeName: n2
      containers: [{name: main, resources: {limits: {amd.com/dpx_nps1: '1'}}}]
    status: {phase: Running, startTime: '1970-01-01T00:00:00Z'}
  - apiVersion: v1
    kind: Pod
    metadata: {name: c, namespace: red, uid: pod-c, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      nodeName: n2
      containers: [{name: main, resources: {limits: {amd.com/dpx_nps1: '1'}}}]
    status: {phase: Running, startTime: '1970-01-01T00:00:00Z'}
  dcgm: |
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-0",modelName="NVIDIA L4",Hostname="n1",namespace="red",pod="a",container="main"} 90
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-0",modelName="NVIDIA L4",Hostname="n1",namespace="red",pod="a",container="main"} 60
  amd: |
    amd_gpu_gfx_activity{container="",gpu_compute_partition_type="spx",gpu_id="0",gpu_partition_id="0",hostname="n2",namespace="",pod="",serial_number="S0"} 0
    amd_gpu_gfx_activity{container="main",gpu_compute_partition_type="dpx",gpu_id="1",gpu_partition_id="0",hostname="n2",namespace="blue",pod="b",serial_number="S1"} 40
    amd_gpu_gfx_busy_instantaneous{container="main",gpu_compute_partition_type="dpx",gpu_id="1",gpu_partition_id="0",hostname="n2",namespace="blue",pod="b",serial_number="S1"} 0
    amd_gpu_gfx_busy_instantaneous{container="main",gpu_compute_partition_type="dpx",gpu_id="2",gpu_partition_id="1",hostname="n2",namespace="red",pod="c",serial_number="S1"} 80
    amd_gpu_health{container="",gpu_compute_partition_type="spx",gpu_id="0",gpu_partition_id="0",hostname="n2",namespace="",pod="",serial_number="S0"} 1
    amd_gpu_health{container="main",gpu_compute_partition_type="dpx",gpu_id="1",gpu_partition_id="0",hostname="n2",namespace="blue",pod="b",serial_number="S1"} 1
    amd_gpu_health{container="main",gpu_compute_partition_type="dpx",gpu_id="2",gpu_partition_id="1",hostname="n2",namespace="red",pod="c",serial_number="S1"} 1
    amd_gpu_package_power{container="",gpu_compute_partition_type="spx",gpu_id="0",gpu_partition_id="0",hostname="n2",namespace="",pod="",serial_number="S0"} 150
    amd_gpu_package_power{container="main",gpu_compute_partition_type="dpx",gpu_id="1",gpu_partition_id="0",hostname="n2",namespace="blue",pod="b",serial_number="S1"} 400
  ksm: |
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
    kube_node_status_condition{node="n2",condition="Ready",status="true"} 1
