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
      - record: owner:labelgraft_cost:per_hour
        expr: |
          owner:labelgraft_gpus:held
          * on (modelName) group_left () max by (modelName) (model:labelgraft_price:per_gpu_hour)
      - record: owner:labelgraft_gpus:unpriced
        expr: |
          (owner:labelgraft_gpus:held unless on (modelName) model:labelgraft_price:per_gpu_hour)
          or 0 * owner:labelgraft_gpus:held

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
