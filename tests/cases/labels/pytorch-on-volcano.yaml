about: A PyTorchJob's queue is only in its PodGroup and in the job itself.
expect:
- query: sum by (queue) (labelgraft_gpu_share{pod!=""})
  gives: {'{queue="research"}': 1}
variants:
- about: The proxy is on the node, and reads no job.
  config: {kubernetes: {node: n1}}
- about: The series of demand have the queue too, though the job's kind is not read.
  patch: {PyTorchJob/t: null}
  expect: [{query: 'sum by (queue) (pod:labelgraft_devices:running)', gives: {'{queue="research"}': 1}}]
- about: A group of that name in another namespace is not its own.
  patch: {PodGroup/t: {metadata: {namespace: blue}}}
  expect: [{query: 'sum by (queue) (labelgraft_gpu_share{pod!=""})', gives: {'{}': 1}}]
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
  - apiVersion: scheduling.volcano.sh/v1beta1
    kind: PodGroup
    metadata: {name: t, namespace: red, uid: podgroup-t, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec: {queue: research}
    status: {phase: Running}
  - apiVersion: kubeflow.org/v1
    kind: PyTorchJob
    metadata: {name: t, namespace: red, uid: pytorchjob-t, creationTimestamp: '1970-01-01T00:00:00Z'}
    spec:
      runPolicy:
        schedulingPolicy: {queue: research}
      pytorchReplicaSpecs:
        Master:
          replicas: 1
          template:
            spec:
              containers:
              - name: main
                resources:
                  limits: {nvidia.com/gpu: '1'}
                  requests: {nvidia.com/gpu: '1'}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: a
      namespace: red
      uid: pod-a
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {training.kubeflow.org/job-name: t}
      annotations: {scheduling.k8s.io/group-name: t}
      ownerReferences:
      - {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: t, uid: pytorchjob-t, controller: true}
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
    DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="a",container="main"} 90
    # TYPE DCGM_FI_DEV_POWER_USAGE gauge
    DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-00000000-1111-2222-3333-444455556666",device="nvidia0",modelName="NVIDIA A100-SXM4-80GB",Hostname="n1",namespace="red",pod="a",container="main"} 300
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
