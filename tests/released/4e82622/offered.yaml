# What this release added to the earlier ones. tests/released/offered.rs says what each key means.
cluster: cluster

commands:
  - explain ml/train-0 --config explain.yaml --node n1
  - help top
  - help report
  - help views

json_keys:
  explain ml/train-0 --config explain.yaml -o json:
    - /gpus/0/upstream
    - /gpus/0/exporter_error
    - /gpus/0/cards/0/container
    - /gpus/0/cards/0/uuid
    - /gpus/0/cards/0/gpu
    - /gpus/0/cards/0/sharing
    - /gpus/0/cards/0/share
    - /gpus/0/cards/0/evidence
    - /gpus/0/cards/0/doubt
  explain ml/unplaced --config explain.yaml -o json:
    - /gpus/0/unplaced/0/container
    - /gpus/0/unplaced/0/resource
    - /gpus/0/unplaced/0/amount
    - /gpus/0/unplaced/0/is_new
    - /gpus/0/unplaced/0/doubt/reason
    - /gpus/0/unplaced/0/doubt/cause
    - /gpus/0/unplaced/0/doubt/remedy

demo_routes: [/cluster, /nodes, /jobs, /people, /api/v1/cluster]

own_metrics:
  labelgraft_scrape_memory_bytes: []

series:
  - labels: [UUID, container, gpu, modelName, namespace, node, node_label_nvidia_com_gpu_product, node_pool, pod]
    names:
      - labelgraft_card_energy_joules_total
      - labelgraft_card_last_xid
      - labelgraft_card_memory_size_bytes
      - labelgraft_card_power_limit_watts
      - labelgraft_card_row_remap_failed
      - labelgraft_card_row_remap_pending
      - labelgraft_card_sm_clock_hertz
      - labelgraft_card_temperature_celsius
      - labelgraft_card_thermal_throttle_seconds_total
      - labelgraft_card_uncorrectable_ecc_errors_total
      - labelgraft_card_uncorrectable_remapped_rows_total
  - labels: [UUID, container, gpu, modelName, namespace, node, node_label_nvidia_com_gpu_product, node_pool, pod, xid]
    names: [labelgraft_card_recent_xids]
  - labels: [devices_per_pod, resource]
    names: [labelgraft_cluster_fitting_pods, labelgraft_cluster_stranded_devices]
  - labels: [UUID, access, container, namespace, namespace_label_cost_center, node, node_label_nvidia_com_gpu_product, node_pool, pod, queue, team, user, workload, workload_kind]
    names: [labelgraft_gpu_access_info]
  - labels: [UUID, container, gpu, modelName, namespace, namespace_label_cost_center, node, node_label_nvidia_com_gpu_product, node_pool, pod, queue, sharing, team, user, workload, workload_kind]
    names:
      - labelgraft_gpu_busy
      - labelgraft_gpu_dram_busy
      - labelgraft_gpu_memory_used_bytes
      - labelgraft_gpu_power_watts
      - labelgraft_gpu_share
      - labelgraft_gpu_sm_busy
      - labelgraft_gpu_tensor_busy
      - labelgraft_gpu_video_busy
  - labels: [container, namespace, namespace_label_cost_center, node, node_label_nvidia_com_gpu_product, node_pool, pod, queue, resource, team, user, workload, workload_kind]
    names: [labelgraft_gpu_unplaced]
  - labels: [job_kind, job_name, namespace, namespace_label_cost_center, queue, team, user, workload, workload_kind]
    names:
      - labelgraft_job_created_timestamp_seconds
      - labelgraft_job_end_timestamp_seconds
      - labelgraft_job_start_timestamp_seconds
  - labels: [devices_per_pod, job_kind, job_name, namespace, namespace_label_cost_center, queue, resource, team, user, workload, workload_kind]
    names: [labelgraft_job_pods]
  - labels: [job_kind, job_name, namespace, namespace_label_cost_center, queue, state, team, user, workload, workload_kind]
    names: [labelgraft_job_state]
  - labels: [cluster_queue, namespace, queue]
    names: [labelgraft_local_queue_info]
  - labels: [node, node_label_nvidia_com_gpu_product, node_pool, resource]
    names:
      - labelgraft_node_allocatable_devices
      - labelgraft_node_capacity_devices
      - labelgraft_node_free_devices
  - labels: [namespace, namespace_label_cost_center, node, node_label_nvidia_com_gpu_product, node_pool, pod, queue, resource, team, user, workload, workload_kind]
    names: [labelgraft_pod_running_devices]
  - labels: [queue, resource, source]
    names:
      - labelgraft_queue_allocated_devices
      - labelgraft_queue_deserved_devices
      - labelgraft_queue_quota_devices
  - labels: [namespace, namespace_label_cost_center, node, node_label_nvidia_com_gpu_product, node_pool, queue, resource, team, user, workload, workload_kind]
    names: [labelgraft_workload_pending_devices]
  - labels: [namespace, namespace_label_cost_center, queue, reason, source, team, user, workload, workload_kind]
    names: [labelgraft_workload_waiting_info]
  - labels: [devices_per_pod, namespace, namespace_label_cost_center, queue, resource, team, user, workload, workload_kind]
    names: [labelgraft_workload_waiting_pods]
  - labels: [namespace, namespace_label_cost_center, queue, team, user, workload, workload_kind]
    names: [labelgraft_workload_waiting_since_timestamp_seconds]

every_value:
  shows:
    - "kind: VMPodScrape"
    - "kind: VMRule"
    - "replicas: 3"
    - "queue: null"
    - ", cost_centre"
    - "record: model:labelgraft_price:per_gpu_hour"
    - "for: 31m"
    - "keep_firing_for: 32m"
    # `views.httpConfig`, in Base64.
    - "http.yml: YXV0aG9yaXphdGlvbjoKICBjcmVkZW50aWFsczogdG9rZW4="
    - "serviceAccountName: labelgraft-views\n      automountServiceAccountToken: true"
  lacks: ["alert: GpuHeldButIdle", "hook: pre-upgrade", nvidia.com/gpu.deploy.dcgm-exporter]

installations:
  - files: [kube-prometheus-stack]
    objects:
      - DaemonSet/labelgraft
      - Deployment/labelgraft-ksm
      - Deployment/labelgraft-views
      - Service/labelgraft-views
      - PodDisruptionBudget/labelgraft-ksm
      - PodMonitor/labelgraft
      - PodMonitor/labelgraft-ksm
      - PrometheusRule/labelgraft
      - ConfigMap/labelgraft-dashboard-cluster
      - Pod/labelgraft-check
      - Pod/labelgraft-test
    shows: [kube-prometheus-stack-kube-state-metrics.monitoring, "release: kube-prometheus-stack"]
  - files: [victoriametrics]
    objects: [VMPodScrape/labelgraft, VMPodScrape/labelgraft-ksm, VMRule/labelgraft]
    shows: [vmks-kube-state-metrics.monitoring, vmsingle-vmks-victoria-metrics-k8s-stack.monitoring]
  - files: [openshift]
    objects:
      - Role/labelgraft-discovery
      - RoleBinding/labelgraft-discovery
      - ClusterRoleBinding/default:labelgraft-metrics
      - ClusterRoleBinding/default:labelgraft-views
      - ServiceAccount/labelgraft-ksm
      - ServiceAccount/labelgraft-views
    shows: [kube-state-metrics.openshift-monitoring, thanos-querier.openshift-monitoring]
  - files: [kube-prometheus-stack, gke]
    objects: [DaemonSet/labelgraft]
    shows: [gke-managed-dcgm-exporter, cloud.google.com/gke-accelerator]
  - files: [kube-prometheus-stack, gpu-operator-dra]
    objects: [DaemonSet/labelgraft]
    shows: [app=nvidia-dcgm-exporter-dra, nvidia.com/gpu.deploy.dcgm-exporter-dra]
