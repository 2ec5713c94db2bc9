# Splits the boards' metered power into what they draw at rest and what work adds.
groups:
  - name: labelgraft-energy-models
    interval: 4m
    rules:
      # A free card can be in use all the same, and a median shrugs off one that is cooling down.
      - record: model:labelgraft_idle_watts:median
        expr: |
          quantile by (cluster, modelName) (0.5,
            card:labelgraft_power_watts:sum
            and on ($CARD_KEY) card:labelgraft_holder:info{holder="free"}
            and card:labelgraft_activity:ratio < $IDLE_BELOW
            unless on ($CARD_KEY) row:labelgraft_gpus:transcoding
          )

      # Least squares of watts (y) on activity (x): one point for each card and evaluation in an hour.
      - record: model:labelgraft_fit_n:sum
        expr: count by (cluster, modelName) (card:labelgraft_activity:ratio and card:labelgraft_power_watts:sum)
      - record: model:labelgraft_fit_x:sum
        expr: sum by (cluster, modelName) (card:labelgraft_activity:ratio and card:labelgraft_power_watts:sum)
      - record: model:labelgraft_fit_y:sum
        expr: sum by (cluster, modelName) (card:labelgraft_power_watts:sum and card:labelgraft_activity:ratio)
      - record: model:labelgraft_fit_xx:sum
        expr: sum by (cluster, modelName) (card:labelgraft_activity:ratio ^ 2 and card:labelgraft_power_watts:sum)
      - record: model:labelgraft_fit_xy:sum
        expr: sum by (cluster, modelName) (card:labelgraft_activity:ratio * card:labelgraft_power_watts:sum)
      # The covariance over the variance of x. Points that all have one activity fix no line.
      - record: model:labelgraft_fit_watts:slope1h
        expr: |
          (
            sum_over_time(model:labelgraft_fit_xy:sum[1h]) / sum_over_time(model:labelgraft_fit_n:sum[1h])
            - sum_over_time(model:labelgraft_fit_x:sum[1h]) * sum_over_time(model:labelgraft_fit_y:sum[1h])
              / sum_over_time(model:labelgraft_fit_n:sum[1h]) ^ 2
          )
          / (
            sum_over_time(model:labelgraft_fit_xx:sum[1h]) / sum_over_time(model:labelgraft_fit_n:sum[1h])
            - (sum_over_time(model:labelgraft_fit_x:sum[1h]) / sum_over_time(model:labelgraft_fit_n:sum[1h])) ^ 2
            >= 0.01
          )
      - record: model:labelgraft_fit_watts:intercept1h
        expr: |
          (
            sum_over_time(model:labelgraft_fit_y:sum[1h])
            - model:labelgraft_fit_watts:slope1h * sum_over_time(model:labelgraft_fit_x:sum[1h])
          )
          / sum_over_time(model:labelgraft_fit_n:sum[1h])

  - name: labelgraft-energy
    interval: 1m
    rules:
      # A full cluster has no free card to measure.
      - record: model:labelgraft_idle_watts:avg1d
        expr: avg_over_time(model:labelgraft_idle_watts:median[1d])
      - record: card:labelgraft_power_watts:dynamic
        expr: |
          clamp_min(
            card:labelgraft_power_watts:sum - on (cluster, modelName) group_left () model:labelgraft_idle_watts:avg1d,
            0
          )
      # Not built on the rule above, which under vmalert would be a minute older than the power.
      - record: card:labelgraft_power_watts:idle
        expr: |
          card:labelgraft_power_watts:sum - clamp_min(
            card:labelgraft_power_watts:sum - on (cluster, modelName) group_left () model:labelgraft_idle_watts:avg1d,
            0
          )
