# What workloads, people and teams hold and use. A row with `sharing="unknown"` may be in use by
# other pods than the one that it names, so every rule here leaves it out.
groups:
  - name: labelgraft-owners
    interval: 1m
    rules:
      # People and teams. These are rates: an hour's samples summed and divided by 60 give hours,
      # watt-hours and money. A counter would bill wrongly when a card returns to an earlier owner.
      - record: owner:labelgraft_gpus:held
        expr: sum by (cluster, $OWNER, node, modelName) (row:labelgraft_gpus:share{$HELD})
      - record: owner:labelgraft_gpus:idle
        expr: |
          sum by (cluster, $OWNER, node, modelName) (row:labelgraft_gpus:idle)
          or 0 * sum by (cluster, $OWNER, node, modelName) (row:labelgraft_gpus:measured{$HELD})
      - record: owner:labelgraft_power_watts:sum
        expr: sum by (cluster, $OWNER, node, modelName) (row:labelgraft_power_watts:sum{$HELD})

      # Prices are matched to the few pools, and only then to nodes. The pools come from the scraped series, so
      # that under vmalert a new node has its price in the same minute as its holders.
      - record: pool:labelgraft_model:info
        expr: group by ($POOL) (last_over_time(labelgraft_gpu_share[10m]))
      # Prices with a label that the next rule cannot match. What else a pool's series has is the ruler's own,
      # such as the `namespace` that OpenShift adds. Without any pool that cannot be told.
      # A price that was scraped from a pod has that pod's names, which are the scraper's own too.
      - record: model:labelgraft_price:unusable
        expr: |
          group by ($POOL) (
            $PRICE
            unless ignoring ($POOL, $SCRAPERS_OWN)
            (pool:labelgraft_model:info or vector(1))
            unless (
              $PRICE{pod!=""} and ignoring ($POOL, $SCRAPERS_OWN, namespace, pod, container) vector(1)
            )
          )
          and on () pool:labelgraft_model:info
      # The price with the most labels wins, and of several such the highest. `by` keeps those apart until then.
      # Where an unusable price may apply, another would be wrong for some GPUs, so there is none.
      - record: node:labelgraft_price:per_gpu_hour
        expr: |
          group by ($NODE) (row:labelgraft_gpus:share)
          * on ($POOL) group_left () (
            max by ($POOL) (
              pool:labelgraft_model:info * on (cluster, node_pool, modelName) group_left ()
              max by (cluster, node_pool, modelName) ($PRICE{cluster!="", node_pool!="", modelName!=""} >= 0)
            )
            or max by ($POOL) (
              label_replace(
                pool:labelgraft_model:info * on (cluster, node_pool) group_left ()
                max by (cluster, node_pool) ($PRICE{cluster!="", node_pool!="", modelName=""} >= 0),
                "by", "cluster node_pool", "", ""
              )
              or label_replace(
                pool:labelgraft_model:info * on (cluster, modelName) group_left ()
                max by (cluster, modelName) ($PRICE{cluster!="", node_pool="", modelName!=""} >= 0),
                "by", "cluster modelName", "", ""
              )
              or label_replace(
                pool:labelgraft_model:info * on (node_pool, modelName) group_left ()
                max by (node_pool, modelName) ($PRICE{cluster="", node_pool!="", modelName!=""} >= 0),
                "by", "node_pool modelName", "", ""
              )
            )
            or max by ($POOL) (
              label_replace(
                pool:labelgraft_model:info * on (cluster) group_left ()
                max by (cluster) ($PRICE{cluster!="", node_pool="", modelName=""} >= 0),
                "by", "cluster", "", ""
              )
              or label_replace(
                pool:labelgraft_model:info * on (node_pool) group_left ()
                max by (node_pool) ($PRICE{cluster="", node_pool!="", modelName=""} >= 0),
                "by", "node_pool", "", ""
              )
              or label_replace(
                pool:labelgraft_model:info * on (modelName) group_left ()
                max by (modelName) ($PRICE{cluster="", node_pool="", modelName!=""} >= 0),
                "by", "modelName", "", ""
              )
            )
            or max by ($POOL) (
              pool:labelgraft_model:info * on () group_left ()
              max($PRICE{cluster="", node_pool="", modelName=""} >= 0)
            )
          )
          unless on (cluster, modelName) model:labelgraft_price:unusable
          unless on (modelName) model:labelgraft_price:unusable{cluster=""}
          unless on (cluster) model:labelgraft_price:unusable{modelName=""}
          unless on () model:labelgraft_price:unusable{cluster="", modelName=""}
      - record: owner:labelgraft_cost:per_hour
        expr: |
          owner:labelgraft_gpus:held
          * on ($NODE_KEY, modelName) group_left ()
          max by ($NODE_KEY, modelName) (node:labelgraft_price:per_gpu_hour)
      - record: owner:labelgraft_gpus:unpriced
        expr: |
          (owner:labelgraft_gpus:held unless on ($NODE_KEY, modelName) node:labelgraft_price:per_gpu_hour)
          or 0 * owner:labelgraft_gpus:held

      # What the hours above lack. An unreported node keeps its last size for as long as it is listed, and one
      # that was never seen counts its devices. A DRA node has no capacity, so it is enough that it exists.
      # `reason` tells this series from the GPUs present in an `or`.
      - record: node:labelgraft_gpus:unreported
        labels: {reason: unreported}
        expr: |
          (
            sum by ($NODE_KEY) (max by ($NODE_KEY, modelName) (last_over_time(node:labelgraft_gpus:present[1h])))
            or max by ($NODE_KEY) (last_over_time(node:labelgraft_gpus:unreported[1h]))
            or sum by ($NODE_KEY) (
              max by ($NODE_KEY, resource) (labelgraft_node_capacity_devices or on ($NODE_KEY) ksm_node_gpu_capacity)
            )
          )
          and on ($NODE_KEY) (
            node:labelgraft_unaccounted:info{reason="unreported"}
            or ksm_node_ready unless on ($NODE_KEY) (labelgraft_node_capacity_devices or ksm_node_gpu_capacity)
          )
          unless on ($NODE_KEY) node:labelgraft_gpus:present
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
          sum by ($WORKLOAD) (
            row:labelgraft_gpus:share{$HELD}
          )
      - record: workload:labelgraft_power_watts:sum
        expr: |
          sum by ($WORKLOAD) (
            row:labelgraft_power_watts:sum{$HELD}
          )
          unless on ($WORKLOAD_KEY)
            (row:labelgraft_gpus:share unless row:labelgraft_power_watts:sum)

      # For autoscalers. A partial sum would read as a fall in load, so there is none.
      - record: pod:labelgraft_utilisation:ratio
        expr: |
          sum by ($POD_KEY, workload, workload_kind) (row:labelgraft_gpus:busy{$HELD})
          / sum by ($POD_KEY, workload, workload_kind) (row:labelgraft_gpus:share{$HELD})
          unless on ($POD_KEY)
            (row:labelgraft_gpus:share unless row:labelgraft_gpus:busy{$HELD})
          unless on ($POD_KEY) pod:labelgraft_devices:unplaced
      - record: deployment:labelgraft_busy_replicas:sum
        expr: |
          sum by (cluster, namespace, workload) (pod:labelgraft_utilisation:ratio{workload_kind="Deployment"})
          and on (cluster, namespace, workload) pod:labelgraft_devices:running{workload_kind="Deployment"}
          unless on (cluster, namespace, workload) (
            pod:labelgraft_devices:running{workload_kind="Deployment"}
            unless on ($POD_KEY, workload) pod:labelgraft_utilisation:ratio
          )

  - name: labelgraft-workload-means
    interval: 2m
    rules:
      # Sums over time, so that a pod that ran for a minute weighs a tenth of one that ran for ten.
      - record: workload:labelgraft_utilisation:ratio10m
        expr: |
          sum by ($WORKLOAD) (
            sum_over_time(row:labelgraft_gpus:busy{$HELD}[10m])
          )
          / sum by ($WORKLOAD) (
            sum_over_time(row:labelgraft_gpus:measured{$HELD}[10m])
          )
          and workload:labelgraft_gpus:held
      - record: workload_card:labelgraft_utilisation:ratio10m
        expr: |
          sum by ($WORKLOAD, node, UUID, gpu) (
            sum_over_time(row:labelgraft_gpus:busy{$HELD}[10m])
          )
          / sum by ($WORKLOAD, node, UUID, gpu) (
            sum_over_time(row:labelgraft_gpus:measured{$HELD}[10m])
          )
          and on ($WORKLOAD_KEY, UUID) row:labelgraft_gpus:share
      - record: workload:labelgraft_utilisation:spread10m
        expr: |
          max without (node, UUID, gpu) (workload_card:labelgraft_utilisation:ratio10m)
          - min without (node, UUID, gpu) (workload_card:labelgraft_utilisation:ratio10m)
      - record: workload:labelgraft_power_watts:avg10m
        expr: avg_over_time(workload:labelgraft_power_watts:sum[10m]) and workload:labelgraft_gpus:held
