# yaml-language-server: $schema=schema.json
#
# What the two Go proxies of 360's HBox platform did, by config alone. Its published description shows
# neither the keys behind the short names nor the node selector step of `gpu_product`: those are inferred.
# `watch`, `team`, `user`, `node_pool` and the rollups are additions, with which it drives the shipped views.
#
# `team` is read from the pod, which is safe only where the platform makes every pod. If tenants can make or
# edit pods, take it from the namespace, as views.yaml does.

kubernetes:
  watch: [claims, jobs]

allow:
  pod_labels: &pod_keys
    - hbox.qihoo.net/priority
    - hbox.qihoo.net/product.creator
    - hbox.qihoo.net/trace.env
    - hbox.qihoo.net/trace.pid
    - hbox.qihoo.net/trace.app
    - hbox.qihoo.net/trace.sid
    - hbox.qihoo.net/trace.uid
    - hbox.qihoo.net/trace.uname
    - hbox.qihoo.net/trace.pname
    - hbox.qihoo.net/user.mail
    - hbox.qihoo.net/user.displayname
  pod_annotations: *pod_keys
  node_labels:
    - dev1.hbox.qihoo.net/owner
    - dev1.hbox.qihoo.net/products.training
    - dev1.hbox.qihoo.net/usage.online.status

# Each key is looked for among the labels first, and then among the annotations. That holds for
# product.type in the conditions too, which is why those steps come in pairs.
labels:
  node_ip: node.ip
  pod_ip: pod.ip
  trace_pid:
    - pod.labels.hbox.qihoo.net/trace.pid
    - pod.annotations.hbox.qihoo.net/trace.pid
  trace_uid:
    - pod.labels.hbox.qihoo.net/trace.uid
    - pod.annotations.hbox.qihoo.net/trace.uid
  displayname:
    - pod.labels.hbox.qihoo.net/user.displayname
    - pod.annotations.hbox.qihoo.net/user.displayname
  creator:
    - pod.labels.hbox.qihoo.net/trace.uname
    - pod.annotations.hbox.qihoo.net/trace.uname
  product_type:
    - pod.labels.hbox.qihoo.net/product.type
    - pod.annotations.hbox.qihoo.net/product.type
  shared_scheduling:
    - pod.labels.hbox.qihoo.net/shared.scheduling
    - pod.annotations.hbox.qihoo.net/shared.scheduling
  gpu_product:
    - pod.labels.hbox.qihoo.net/product.series
    - pod.node_selector.hbox.qihoo.net/gpu.product
    - pod.labels.hbox.qihoo.net/gpu.product
  trace_sid:
    - from: pod.labels.global/index
      when: {pod.labels.hbox.qihoo.net/product.type: perception}
    - from: pod.labels.global/index
      when:
        pod.labels.hbox.qihoo.net/product.type: "!*"
        pod.annotations.hbox.qihoo.net/product.type: perception
    - pod.labels.hbox.qihoo.net/trace.sid
    - pod.annotations.hbox.qihoo.net/trace.sid
  old_sid:
    - from: pod.labels.hbox.qihoo.net/trace.sid
      when: {pod.labels.hbox.qihoo.net/product.type: perception}
    - from: pod.labels.hbox.qihoo.net/trace.sid
      when:
        pod.labels.hbox.qihoo.net/product.type: "!*"
        pod.annotations.hbox.qihoo.net/product.type: perception
    - from: pod.annotations.hbox.qihoo.net/trace.sid
      when: {pod.labels.hbox.qihoo.net/product.type: perception}
    - from: pod.annotations.hbox.qihoo.net/trace.sid
      when:
        pod.labels.hbox.qihoo.net/product.type: "!*"
        pod.annotations.hbox.qihoo.net/product.type: perception
  trace_app:
    - from: pod.labels.app
      when: {pod.labels.hbox.qihoo.net/product.type: perception}
    - from: pod.labels.app
      when:
        pod.labels.hbox.qihoo.net/product.type: "!*"
        pod.annotations.hbox.qihoo.net/product.type: perception
    - from: pod.labels.volcano.sh/job-name
      when: {pod.labels.hbox.qihoo.net/product.type: [hbox2pro, hbox2proSub]}
    - from: pod.labels.volcano.sh/job-name
      when:
        pod.labels.hbox.qihoo.net/product.type: "!*"
        pod.annotations.hbox.qihoo.net/product.type: [hbox2pro, hbox2proSub]
    - pod.labels.hbox.qihoo.net/trace.app
    - pod.annotations.hbox.qihoo.net/trace.app
  # The views' owners: the project, and the creator.
  team:
    - pod.labels.hbox.qihoo.net/trace.pname
    - pod.annotations.hbox.qihoo.net/trace.pname
    - {value: unassigned, when: {pod.name: "*"}}
    - {value: unknown, when: {namespace.name: "*"}}
  user:
    - pod.labels.hbox.qihoo.net/trace.uname
    - pod.annotations.hbox.qihoo.net/trace.uname
    - {value: unassigned, when: {pod.name: "*"}}
    - {value: unknown, when: {namespace.name: "*"}}
  node_pool: node.labels.node-pool

upstreams:
  dcgm:
    kind: dcgm
    url: http://127.0.0.1:9400/metrics
    prefix: HBOX_
    keep: [DCGM_FI_DEV_GPU_UTIL, DCGM_FI_DEV_GPU_TEMP, DCGM_FI_DEV_POWER_USAGE, DCGM_FI_PROF_SM_ACTIVE]
  ksm:
    kind: kube-state-metrics
    url: http://kube-state-metrics.kube-system.svc:8080/metrics
    prefix: hbox_
    keep: [kube_pod_container_resource_requests, kube_pod_status_ready, kube_node_status_allocatable]
    # The same as in views.yaml.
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

limits:
  added_labels: 48                # a pod with every key, as label and as annotation, gets 43
