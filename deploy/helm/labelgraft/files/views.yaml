# Written by deploy/render from config/views.yaml.

kubernetes:
  # DRA's claims and slices, and jobs and queues (docs/configure.md). A cluster that lacks some of
  # these kinds needs no change here, and a proxy on one node leaves jobs to the central one.
  # It only asks for its own pods' PodGroups, which have their queue under Volcano.
  watch: [claims, jobs]

allow:
  namespace_labels: [cost-center]
  node_labels: [nvidia.com/gpu.product]

# Change where these three come from, but keep their names: the rules group by them.
# A pod that names no owner is `unassigned`. One that is not in the cache is `unknown`.
labels:
  # From the namespace alone, because a pod's owner can write any team on the pod (docs/security.md).
  team:
    - namespace.labels.team
    - {value: unassigned, when: {pod.name: "*"}}
    - {value: unknown, when: {namespace.name: "*"}}
  # Kubernetes does not record who made a pod, so this is the pod's own word. Bill by `team` first.
  user:
    - pod.labels.user
    # Notebooks: JupyterHub names the person on the pod, and Kubeflow on the namespace.
    - pod.annotations.hub.jupyter.org/username
    - {from: namespace.annotations.owner, when: {pod.labels.notebook-name: "*"}}
    - {value: unassigned, when: {pod.name: "*"}}
    - {value: unknown, when: {namespace.name: "*"}}
  node_pool:
    - node.labels.node-pool
    - node.labels.karpenter.sh/nodepool
    - node.labels.cloud.google.com/gke-nodepool
    - node.labels.eks.amazonaws.com/nodegroup
    - node.labels.kubernetes.azure.com/agentpool

upstreams:
  dcgm:
    kind: dcgm
    discover: {namespace: gpu-operator, selector: app=nvidia-dcgm-exporter, port: 9400}
    # The Energy dashboard measures `idle_watts` for each of your models:
    # ledger:
    #   models: {NVIDIA A30: {idle_watts: 28}}
  # For AMD's GPU operator, in place of that or beside it:
  # amd:
  #   kind: amd
  #   discover: {namespace: kube-amd-gpu, selector: app.kubernetes.io/name=metrics-exporter}

  ksm:
    kind: kube-state-metrics
    # With shards, list them all here: the rules take two proxies for copies, not for halves.
    url: http://kube-state-metrics.kube-system.svc:8080/metrics
    # Rollups and the series about jobs only, so that a kube-state-metrics that is also scraped
    # directly is not stored twice.
    keep: []
    rollups:
      ksm_node_gpu_capacity:
        of: kube_node_status_capacity
        where:
          resource: [nvidia_com_gpu, nvidia_com_gpu_shared, nvidia_com_vgpu, nvidia_com_mig_*, volcano_sh_vgpu_number,
                     amd_com_gpu, amd_com_*px_nps*]
        by: [node, node_pool, resource]
      ksm_node_gpu_allocatable:
        of: kube_node_status_allocatable
        where:
          resource: [nvidia_com_gpu, nvidia_com_gpu_shared, nvidia_com_vgpu, nvidia_com_mig_*, volcano_sh_vgpu_number,
                     amd_com_gpu, amd_com_*px_nps*]
        by: [node, node_pool, resource]
      ksm_node_ready:
        of: kube_node_status_condition
        where: {condition: Ready, status: "true"}
        by: [node, node_pool]
        op: max

      # A finished pod keeps its requests, so each phase is summed apart.
      ksm_gpu_requests_pending:
        of: kube_pod_container_resource_requests
        where:
          resource: [nvidia_com_gpu, nvidia_com_gpu_shared, nvidia_com_vgpu, nvidia_com_mig_*, volcano_sh_vgpu_number,
                     amd_com_gpu, amd_com_*px_nps*]
          pod.phase: Pending
        by: [namespace, workload, workload_kind, queue, team, user, node, resource]
      ksm_gpu_requests_running:
        of: kube_pod_container_resource_requests
        where:
          resource: [nvidia_com_gpu, nvidia_com_gpu_shared, nvidia_com_vgpu, nvidia_com_mig_*, volcano_sh_vgpu_number,
                     amd_com_gpu, amd_com_*px_nps*]
          pod.phase: Running
        by: [namespace, workload, workload_kind, queue, team, user, node, resource, pod]
      ksm_gpu_requests_succeeded:
        of: kube_pod_container_resource_requests
        where:
          resource: [nvidia_com_gpu, nvidia_com_gpu_shared, nvidia_com_vgpu, nvidia_com_mig_*, volcano_sh_vgpu_number,
                     amd_com_gpu, amd_com_*px_nps*]
          pod.phase: Succeeded
        by: [namespace, workload, workload_kind, queue, team, user]
      ksm_gpu_requests_failed:
        of: kube_pod_container_resource_requests
        where:
          resource: [nvidia_com_gpu, nvidia_com_gpu_shared, nvidia_com_vgpu, nvidia_com_mig_*, volcano_sh_vgpu_number,
                     amd_com_gpu, amd_com_*px_nps*]
          pod.phase: Failed
        by: [namespace, workload, workload_kind, queue, team, user]

      # This decides which workloads are jobs. A CronJob's runs share a name and cannot be counted.
      ksm_job_start_time_seconds:
        of: kube_pod_start_time
        where: {workload.kind: ["*Job", "!CronJob", JobSet, Workflow]}
        by: [namespace, workload, workload_kind]
        op: min
      ksm_job_complete:
        of: kube_job_complete
        where: {condition: "true"}
        by: [namespace, job_name]
        op: max
      ksm_job_failed:
        of: kube_job_failed
        where: {condition: "true"}
        by: [namespace, job_name]
        op: max
