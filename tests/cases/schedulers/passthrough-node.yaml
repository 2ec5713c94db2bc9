about: A node for KubeVirt has no exporter. Its resource is in the config, so the VM's card is counted as requested, and the node as unreported.
config:
  gpu_resources: [nvidia.com/GA102GL_A10]
expect:
- query: sum by (team, workload_kind, workload) (pod:labelgraft_devices:running)
  gives: {'{team="red", workload_kind="VirtualMachineInstance", workload="desk"}': 1}
- query: sum by (alertname) (group by (alertname) (ALERTS{alertstate="firing", alertname=~"Gpu.*"}))
  gives: {'{alertname="GpuNodeUnreported"}': 1}
alerts: [GpuNodeUnreported, LabelgraftUpstreamDown]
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
    metadata:
      name: n1
      uid: node-n1
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {nvidia.com/gpu.workload.config: vm-passthrough}
    status:
      capacity: {nvidia.com/GA102GL_A10: '2'}
      allocatable: {nvidia.com/GA102GL_A10: '2'}
      conditions:
      - {type: Ready, status: 'True'}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: virt-launcher-desk-k8x2m
      namespace: red
      uid: pod-virt-launcher-desk-k8x2m
      creationTimestamp: '1970-01-01T00:00:00Z'
      labels: {kubevirt.io: virt-launcher}
      ownerReferences:
      - {apiVersion: kubevirt.io/v1, kind: VirtualMachineInstance, name: desk, uid: virtualmachineinstance-desk, controller: true}
    spec:
      nodeName: n1
      containers:
      - name: main
        resources:
          limits: {nvidia.com/GA102GL_A10: '1'}
          requests: {nvidia.com/GA102GL_A10: '1'}
    status:
      phase: Running
      startTime: '1970-01-01T00:00:00Z'
      containerStatuses:
      - name: main
        state:
          running: {startedAt: '1970-01-01T00:00:00Z'}
  ksm: |
    # TYPE kube_namespace_created gauge
    kube_namespace_created{namespace="red"} 0
    # TYPE kube_node_status_capacity gauge
    kube_node_status_capacity{node="n1",resource="nvidia_com_GA102GL_A10",unit="integer"} 2
    # TYPE kube_node_status_allocatable gauge
    kube_node_status_allocatable{node="n1",resource="nvidia_com_GA102GL_A10",unit="integer"} 2
    # TYPE kube_node_status_condition gauge
    kube_node_status_condition{node="n1",condition="Ready",status="true"} 1
    # TYPE kube_pod_created gauge
    kube_pod_created{namespace="red",pod="virt-launcher-desk-k8x2m",uid="pod-virt-launcher-desk-k8x2m"} 0
    # TYPE kube_pod_start_time gauge
    kube_pod_start_time{namespace="red",pod="virt-launcher-desk-k8x2m",uid="pod-virt-launcher-desk-k8x2m"} 1
    # TYPE kube_pod_container_resource_requests gauge
    kube_pod_container_resource_requests{namespace="red",pod="virt-launcher-desk-k8x2m",uid="pod-virt-launcher-desk-k8x2m",container="main",node="n1",resource="nvidia_com_GA102GL_A10",unit="integer"} 1
