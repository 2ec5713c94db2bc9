about: One container has instances of two profiles, which the exporter misspells. Two are unheld, and one slice is in none.
expect:
- query: sum by (pod, mig_profile) (row:labelgraft_gpus:share)
  gives:
    '{pod="a", mig_profile="1g.12gb"}': 0.143
    '{pod="a", mig_profile="1g.24gb"}': 0.143
    '{mig_profile="1g.12gb"}': 0.143
    '{mig_profile="3g.47gb"}': 0.429
    '{}': 0.143
- query: sum by (team) (owner:labelgraft_gpus:held)
  gives: {'{team="red"}': 0.286}
- query: sum by (team) (workload:labelgraft_gpus:sm_busy)
  gives: {'{team="red"}': 0.15}
- query: sum(node:labelgraft_gpus:free)
  gives: {'{}': 0.714}
- query: sum(card:labelgraft_power_watts:sum)
  gives: {'{}': 210}
variants:
- about: The pod's own label changes no profile.
  patch: {Pod/a: {metadata: {labels: {mig_profile: 1g.5gb}}}}
- about: Only a DRA driver's slice names the profiles.
  replace: [[nvidia.com/mig-, example.com/other-], [nvidia_com_mig_, example_com_other_]]
  add:
  - apiVersion: resource.k8s.io/v1
    kind: ResourceSlice
    metadata: {name: n1-gpus, uid: slice-n1}
    spec:
      driver: gpu.nvidia.com
      nodeName: n1
      pool: {name: n1, generation: 1, resourceSliceCount: 1}
      devices:
      - name: small
        attributes: {parentUUID: {string: GPU-00000000-1111-2222-3333-444455556666}, profile: {string: 1g.12gb}}
      - name: large
        attributes: {parentUUID: {string: GPU-00000000-1111-2222-3333-444455556666}, profile: {string: 1g.24gb}}
phases:
- minutes: 20
  objects:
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
      labels: {nvidia.com/mig.strategy: mixed}
    status:
      capacity: {nvidia.com/mig-1g.12gb: '2', nvidia.com/mig-1g.24gb: '1', nvidia.com/mig-3g.47gb: '1'}
      allocatable: {nvidia.com/mig-1g.12gb: '2', nvidia.com/mig-1g.24gb: '1', nvidia.com/mig-3g.47gb: '1'}
      conditions:
      - {type: Ready, status: 'True'}
  - apiVersion: v1
    kind: Pod
    metadata: {name: a, namespace: red, uid: pod-a, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      nodeName: n1
      containers:
      - name: main
        resources:
          limits: {nvidia.com/mig-1g.12gb: '1', nvidia.com/mig-1g.24gb: '1'}
          requests: {nvidia.com/mig-1g.12gb: '1', nvidia.com/mig-1g.24gb: '1'}
    status:
      phase: Running
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          running: {startedAt: '1970-01-01T00:00:00Z'}
  dcgm: |
    # TYPE DCGM_FI_PROF_GR_ENGINE_ACTIVE gauge
    DCGM_FI_PROF_GR_ENGINE_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA H100 NVL",Hostname="n1",GPU_I_PROFILE="1g.11gb",GPU_I_ID="7",namespace="red",pod="a",container="main"} 0.7
    DCGM_FI_PROF_GR_ENGINE_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA H100 NVL",Hostname="n1",GPU_I_PROFILE="1g.22gb",GPU_I_ID="8",namespace="red",pod="a",container="main"} 0.35
    DCGM_FI_PROF_GR_ENGINE_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA H100 NVL",Hostname="n1",GPU_I_PROFILE="1g.11gb",GPU_I_ID="9"} 0
    DCGM_FI_PROF_GR_ENGINE_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA H100 NVL",Hostname="n1",GPU_I_PROFILE="3g.47gb",GPU_I_ID="3"} 0
    # TYPE DCGM_FI_PROF_SM_ACTIVE gauge
    DCGM_FI_PROF_SM_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA H100 NVL",Hostname="n1",GPU_I_PROFILE="1g.11gb",GPU_I_ID="7",namespace="red",pod="a",container="main"} 0.7
    DCGM_FI_PROF_SM_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA H100 NVL",Hostname="n1",GPU_I_PROFILE="1g.22gb",GPU_I_ID="8",namespace="red",pod="a",container="main"} 0.35
    DCGM_FI_PROF_SM_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA H100 NVL",Hostname="n1",GPU_I_PROFILE="1g.11gb",GPU_I_ID="9"} 0
    DCGM_FI_PROF_SM_ACTIVE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA H100 NVL",Hostname="n1",GPU_I_PROFILE="3g.47gb",GPU_I_ID="3"} 0
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA H100 NVL",Hostname="n1",GPU_I_PROFILE="1g.11gb",GPU_I_ID="7",namespace="red",pod="a",container="main"} 210
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA H100 NVL",Hostname="n1",GPU_I_PROFILE="1g.22gb",GPU_I_ID="8",namespace="red",pod="a",container="main"} 210
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA H100 NVL",Hostname="n1",GPU_I_PROFILE="1g.11gb",GPU_I_ID="9"} 210
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA H100 NVL",Hostname="n1",GPU_I_PROFILE="3g.47gb",GPU_I_ID="3"} 210
  ksm: |
    # TYPE kube_namespace_created gauge
    kube_namespace_created{namespace="red"} 0
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
    # TYPE kube_pod_created gauge
    kube_pod_created{namespace="red",pod="a",uid="pod-a"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="a",uid="pod-a"} 1
    # TYPE kube_node_status_capacity gauge
    kube_node_status_capacity{node="n1",resource="nvidia_com_mig_1g_12gb",unit="integer"} 2
    kube_node_status_capacity{node="n1",resource="nvidia_com_mig_1g_24gb",unit="integer"} 1
    kube_node_status_capacity{node="n1",resource="nvidia_com_mig_3g_47gb",unit="integer"} 1
    # TYPE kube_node_status_allocatable gauge
    kube_node_status_allocatable{node="n1",resource="nvidia_com_mig_1g_12gb",unit="integer"} 2
    kube_node_status_allocatable{node="n1",resource="nvidia_com_mig_1g_24gb",unit="integer"} 1
    kube_node_status_allocatable{node="n1",resource="nvidia_com_mig_3g_47gb",unit="integer"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="a",uid="pod-a",container="main",node="n1",resource="nvidia_com_mig_1g_12gb",unit="integer"} 1
    kube_pod_container_resource_requests{namespace="red",pod="a",uid="pod-a",container="main",node="n1",resource="nvidia_com_mig_1g_24gb",unit="integer"} 1
