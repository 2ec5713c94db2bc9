about: A T4 with a model loaded rests at 37 of its 70 W. It is sound.
expect:
- query: sum by (alertname) (group by (alertname) (ALERTS{alertstate="firing", alertname=~"Gpu.*"}))
  gives: {}
variants:
- about: A large card that rests at the same part of its limit is not sound.
  replace: [['} 37', '} 370'], ['} 70', '} 700']]
  alerts: [GpuPowerAbnormal]
  expect: &abnormal [{query: 'group by (alertname) (ALERTS{alertstate="firing"})', gives: {'{alertname="GpuPowerAbnormal"}': 1}}]
- about: Nor is a T4 above its limit.
  replace: [['} 37', '} 80']]
  alerts: [GpuPowerAbnormal]
  expect: *abnormal
phases:
- minutes: 20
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
  - apiVersion: v1
    kind: Pod
    metadata: {name: a, namespace: red, uid: pod-a, creationTimestamp: '1970-01-01T00:00:00Z'}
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
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="Tesla T4",Hostname="n1",namespace="red",pod="a",container="main"} 0
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="Tesla T4",Hostname="n1",namespace="red",pod="a",container="main"} 37
    # TYPE DCGM_FI_DEV_POWER_MGMT_LIMIT gauge
    DCGM_FI_DEV_POWER_MGMT_LIMIT{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="Tesla T4",Hostname="n1",namespace="red",pod="a",container="main"} 70
    # TYPE DCGM_FI_DEV_FB_USED gauge
    DCGM_FI_DEV_FB_USED{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="Tesla T4",Hostname="n1",namespace="red",pod="a",container="main"} 4800
    # TYPE DCGM_FI_DEV_GPU_TEMP gauge
    DCGM_FI_DEV_GPU_TEMP{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="Tesla T4",Hostname="n1",namespace="red",pod="a",container="main"} 61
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
    kube_pod_created{namespace="red",pod="a",uid="pod-a"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="a",uid="pod-a"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="a",uid="pod-a",container="main",node="n1",resource="nvidia_com_gpu",unit="integer"} 1
