# Written by deploy/views/rule-files from deploy/views/rules.
# What workloads, people and teams hold and use. A row with `sharing="unknown"` may be in use by
# other pods than the one that it names, so every rule here leaves it out.
groups:
  - name: labelgraft-owners
    interval: 1m
    rules:
      # People and teams. These are rates: an hour's samples summed and divided by 60 give hours,
      # watt-hours and money. A counter would bill wrongly when a card returns to an earlier owner.
      - record: owner:labelgraft_gpus:held
        expr: sum by (cluster, team, user, node, modelName) (row:labelgraft_gpus:share{pod!="", sharing!="unknown"})
      - record: owner:labelgraft_gpus:idle
        expr: |
          sum by (cluster, team, user, node, modelName) (row:labelgraft_gpus:idle)
          or 0 * sum by (cluster, team, user, node, modelName) (row:labelgraft_gpus:measured{pod!="", sharing!="unknown"})
      - record: owner:labelgraft_power_watts:sum
        expr: sum by (cluster, team, user, node, modelName) (row:labelgraft_power_watts:sum{pod!="", sharing!="unknown"})

      # Prices are matched to the few pools, and only then to nodes. The pools come from the scraped series, so
      # that under vmalert a new node has its price in the same minute as its holders.
      - record: pool:labelgraft_model:info
        expr: group by (cluster, node_pool, modelName) (last_over_time(labelgraft_gpu_share[10m]))
      # Prices with a label that the next rule cannot match. What else a pool's series has is the ruler's own,
      # such as the `namespace` that OpenShift adds. Without any pool that cannot be told.
      # A price that was scraped from a pod has that pod's names, which are the scraper's own too.
      - record: model:labelgraft_price:unusable
        expr: |
          group by (cluster, node_pool, modelName) (
            model:labelgraft_price:per_gpu_hour
            unless ignoring (cluster, node_pool, modelName, instance, job, endpoint, service, prometheus, replica, __replica__, prometheus_replica, receive_replica, rule_replica, ruler_replica, thanos_ruler_replica)
            (pool:labelgraft_model:info or vector(1))
            unless (
              model:labelgraft_price:per_gpu_hour{pod!=""} and ignoring (cluster, node_pool, modelName, instance, job, endpoint, service, prometheus, replica, __replica__, prometheus_replica, receive_replica, rule_replica, ruler_replica, thanos_ruler_replica, namespace, pod, container) vector(1)
            )
          )
          and on () pool:labelgraft_model:info
      # The price with the most labels wins, and of several such the highest. `by` keeps those apart until then.
      # Where an unusable price may apply, another would be wrong for some GPUs, so there is none.
      - record: node:labelgraft_price:per_gpu_hour
        expr: |
          group by (cluster, node, node_pool, modelName) (row:labelgraft_gpus:share)
          * on (cluster, node_pool, modelName) group_left () (
            max by (cluster, node_pool, modelName) (
              pool:labelgraft_model:info * on (cluster, node_pool, modelName) group_left ()
              max by (cluster, node_pool, modelName) (model:labelgraft_price:per_gpu_hour{cluster!="", node_pool!="", modelName!=""} >= 0)
            )
            or max by (cluster, node_pool, modelName) (
              label_replace(
                pool:labelgraft_model:info * on (cluster, node_pool) group_left ()
                max by (cluster, node_pool) (model:labelgraft_price:per_gpu_hour{cluster!="", node_pool!="", modelName=""} >= 0),
                "by", "cluster node_pool", "", ""
              )
              or label_replace(
                pool:labelgraft_model:info * on (cluster, modelName) group_left ()
                max by (cluster, modelName) (model:labelgraft_price:per_gpu_hour{cluster!="", node_pool="", modelName!=""} >= 0),
                "by", "cluster modelName", "", ""
              )
              or label_replace(
                pool:labelgraft_model:info * on (node_pool, modelName) group_left ()
                max by (node_pool, modelName) (model:labelgraft_price:per_gpu_hour{cluster="", node_pool!="", modelName!=""} >= 0),
                "by", "node_pool modelName", "", ""
              )
            )
            or max by (cluster, node_pool, modelName) (
              label_replace(
                pool:labelgraft_model:info * on (cluster) group_left ()
                max by (cluster) (model:labelgraft_price:per_gpu_hour{cluster!="", node_pool="", modelName=""} >= 0),
                "by", "cluster", "", ""
              )
              or label_replace(
                pool:labelgraft_model:info * on (node_pool) group_left ()
                max by (node_pool) (model:labelgraft_price:per_gpu_hour{cluster="", node_pool!="", modelName=""} >= 0),
                "by", "node_pool", "", ""
              )
              or label_replace(
                pool:labelgraft_model:info * on (modelName) group_left ()
                max by (modelName) (model:labelgraft_price:per_gpu_hour{cluster="", node_pool="", modelName!=""} >= 0),
                "by", "modelName", "", ""
              )
            )
            or max by (cluster, node_pool, modelName) (
              pool:labelgraft_model:info * on () group_left ()
              max(model:labelgraft_price:per_gpu_hour{cluster="", node_pool="", modelName=""} >= 0)
            )
          )
          unless on (cluster, modelName) model:labelgraft_price:unusable
          unless on (modelName) model:labelgraft_price:unusable{cluster=""}
          unless on (cluster) model:labelgraft_price:unusable{modelName=""}
          unless on () model:labelgraft_price:unusable{cluster="", modelName=""}
      - record: owner:labelgraft_cost:per_hour
        expr: |
          owner:labelgraft_gpus:held
          * on (cluster, node, modelName) group_left ()
          max by (cluster, node, modelName) (node:labelgraft_price:per_gpu_hour)
      - record: owner:labelgraft_gpus:unpriced
        expr: |
          (owner:labelgraft_gpus:held unless on (cluster, node, modelName) node:labelgraft_price:per_gpu_hour)
          or 0 * owner:labelgraft_gpus:held

      # What the hours above lack. An unreported node keeps its last size for as long as it is listed, and one
      # that was never seen counts its devices. A DRA node has no capacity, so it is enough that it exists.
      # `reason` tells this series from the GPUs present in an `or`.
      - record: node:labelgraft_gpus:unreported
        labels: {reason: unreported}
        expr: |
          (
            sum by (cluster, node) (max by (cluster, node, modelName) (last_over_time(node:labelgraft_gpus:present[1h])))
            or max by (cluster, node) (last_over_time(node:labelgraft_gpus:unreported[1h]))
            or sum by (cluster, node) (
              max by (cluster, node, resource) (labelgraft_node_capacity_devices or on (cluster, node) ksm_node_gpu_capacity)
            )
          )
          and on (cluster, node) (
            node:labelgraft_unaccounted:info{reason="unreported"}
            or ksm_node_ready unless on (cluster, node) (labelgraft_node_capacity_devices or ksm_node_gpu_capacity)
          )
          unless on (cluster, node) node:labelgraft_gpus:present
      # A minute without a sample is one in which nothing was recorded. `ksm_node_ready` has the nodes without
      # GPUs too, so a cluster whose GPU nodes scale to zero has no gap.
      - record: cluster:labelgraft_nodes_listed:bool
        expr: |
          group by (cluster) (ksm_node_ready)
          or group by (cluster) (labelgraft_node_capacity_devices)
          or group by (cluster) (ksm_node_gpu_capacity)
          or 0 * group by (cluster) (node:labelgraft_gpus:present)

      # Workloads.
      - record: workload:labelgraft_gpus:held
        expr: |
          sum by (cluster, namespace, workload, workload_kind, queue, team, user) (
            row:labelgraft_gpus:share{pod!="", sharing!="unknown"}
          )
      - record: workload:labelgraft_power_watts:sum
        expr: |
          sum by (cluster, namespace, workload, workload_kind, queue, team, user) (
            row:labelgraft_power_watts:sum{pod!="", sharing!="unknown"}
          )
          unless on (cluster, namespace, workload, workload_kind)
            (row:labelgraft_gpus:share unless row:labelgraft_power_watts:sum)

      # For autoscalers. A partial sum would read as a fall in load, so there is none.
      - record: pod:labelgraft_utilisation:ratio
        expr: |
          sum by (cluster, namespace, pod, workload, workload_kind) (row:labelgraft_gpus:busy{pod!="", sharing!="unknown"})
          / sum by (cluster, namespace, pod, workload, workload_kind) (row:labelgraft_gpus:share{pod!="", sharing!="unknown"})
          unless on (cluster, namespace, pod)
            (row:labelgraft_gpus:share unless row:labelgraft_gpus:busy{pod!="", sharing!="unknown"})
          unless on (cluster, namespace, pod) pod:labelgraft_devices:unplaced
      - record: deployment:labelgraft_busy_replicas:sum
        expr: |
          sum by (cluster, namespace, workload) (pod:labelgraft_utilisation:ratio{workload_kind="Deployment"})
          and on (cluster, namespace, workload) pod:labelgraft_devices:running{workload_kind="Deployment"}
          unless on (cluster, namespace, workload) (
            pod:labelgraft_devices:running{workload_kind="Deployment"}
            unless on (cluster, namespace, pod, workload) pod:labelgraft_utilisation:ratio
          )

  - name: labelgraft-workload-means
    interval: 2m
    rules:
      # Sums over time, so that a pod that ran for a minute weighs a tenth of one that ran for ten.
      - record: workload:labelgraft_utilisation:ratio10m
        expr: |
          sum by (cluster, namespace, workload, workload_kind, queue, team, user) (
            sum_over_time(row:labelgraft_gpus:busy{pod!="", sharing!="unknown"}[10m])
          )
          / sum by (cluster, namespace, workload, workload_kind, queue, team, user) (
            sum_over_time(row:labelgraft_gpus:measured{pod!="", sharing!="unknown"}[10m])
          )
          and workload:labelgraft_gpus:held
      - record: workload_card:labelgraft_utilisation:ratio10m
        expr: |
          sum by (cluster, namespace, workload, workload_kind, queue, team, user, node, UUID, gpu) (
            sum_over_time(row:labelgraft_gpus:busy{pod!="", sharing!="unknown"}[10m])
          )
          / sum by (cluster, namespace, workload, workload_kind, queue, team, user, node, UUID, gpu) (
            sum_over_time(row:labelgraft_gpus:measured{pod!="", sharing!="unknown"}[10m])
          )
          and on (cluster, namespace, workload, workload_kind, UUID) row:labelgraft_gpus:share
      - record: workload:labelgraft_utilisation:spread10m
        expr: |
          max without (node, UUID, gpu) (workload_card:labelgraft_utilisation:ratio10m)
          - min without (node, UUID, gpu) (workload_card:labelgraft_utilisation:ratio10m)
      - record: workload:labelgraft_power_watts:avg10m
        expr: avg_over_time(workload:labelgraft_power_watts:sum[10m]) and workload:labelgraft_gpus:held
