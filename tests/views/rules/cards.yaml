# What the Nodes dashboard shows of each card.
rule_files: [../../../deploy/helm/labelgraft/files/rules/*.yaml, ../../../deploy/helm/labelgraft/files/example-prices.yaml]
group_eval_order:
  - labelgraft-prices
  - labelgraft-thresholds
  - labelgraft-gpus
  - labelgraft-cards
  - labelgraft-gpu-means
  - labelgraft-scheduler
  - labelgraft-owners
  - labelgraft-workload-means
  - labelgraft-energy-models
  - labelgraft-energy
  - labelgraft-faults
  - labelgraft-work
  - labelgraft-stragglers
  - labelgraft-mig
  - labelgraft-gpu-alerts
  - labelgraft-gpu-slow-alerts
  - labelgraft-proxy-alerts
tests:
  - name: a board's values count once, and only where the card gives them
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{UUID="a", pod="p"}', values: 0.5x2}
      - {series: 'labelgraft_gpu_share{UUID="a", pod="q"}', values: 0.5x2}
      - {series: 'labelgraft_gpu_power_watts{UUID="a", pod="p"}', values: 150x2}
      - {series: 'labelgraft_gpu_power_watts{UUID="a", pod="q"}', values: 150x2}
      - {series: 'labelgraft_card_power_limit_watts{UUID="a"}', values: 400x2}
      - {series: 'labelgraft_card_temperature_celsius{UUID="a"}', values: 61x2}
      - {series: 'labelgraft_gpu_share{UUID="b", pod=""}', values: 1x2}
      - {series: 'labelgraft_gpu_power_watts{UUID="b", pod=""}', values: 50x2}
      - {series: 'labelgraft_gpu_share{UUID="c", pod=""}', values: 1x2}
      - {series: 'labelgraft_card_temperature_celsius{UUID="c"}', values: 33x2}
    promql_expr_test:
      - expr: sum by (cluster, UUID) (card:labelgraft_power_watts:sum)
        eval_time: 2m
        exp_samples: [{labels: '{UUID="a"}', value: 300}, {labels: '{UUID="b"}', value: 50}]
      - expr: sum by (cluster, UUID) (card:labelgraft_power_of_limit:ratio)
        eval_time: 2m
        exp_samples: [{labels: '{UUID="a"}', value: 0.75}]
      - expr: sum by (cluster, UUID) (card:labelgraft_temperature_celsius:max)
        eval_time: 2m
        exp_samples: [{labels: '{UUID="a"}', value: 61}, {labels: '{UUID="c"}', value: 33}]

  - name: the heat map names each card's holder
    interval: 1m
    input_series:
      - series: labelgraft_gpu_share{node="n1", gpu="0", UUID="a", namespace="red", pod="p", container="one"}
        values: 0.5x2
      - series: labelgraft_gpu_share{node="n1", gpu="0", UUID="a", namespace="red", pod="p", container="two"}
        values: 0.5x2
      - series: labelgraft_gpu_busy{node="n1", gpu="0", UUID="a", namespace="red", pod="p", container="one"}
        values: 0.29x2
      - series: labelgraft_gpu_busy{node="n1", gpu="0", UUID="a", namespace="red", pod="p", container="two"}
        values: 0.29x2
      - {series: 'labelgraft_gpu_share{node="n1", gpu="1", UUID="b", namespace="red", pod="p"}', values: 0.5x2}
      - {series: 'labelgraft_gpu_share{node="n1", gpu="1", UUID="b", namespace="blue", pod="p"}', values: 0.5x2}
      - series: labelgraft_gpu_share{node="n1", gpu="2", UUID="c", namespace="red", pod="q", sharing="unknown"}
        values: 1x2
      - series: labelgraft_gpu_busy{node="n1", gpu="2", UUID="c", namespace="red", pod="q", sharing="unknown"}
        values: 1x2
      - {series: 'labelgraft_gpu_share{node="n1", gpu="3", UUID="d", pod=""}', values: 1x2}
      - {series: 'labelgraft_gpu_busy{node="n1", gpu="3", UUID="d", pod=""}', values: '0x2'}
    promql_expr_test:
      - expr: sum by (cluster, gpu, holder) (card:labelgraft_holder:info)
        eval_time: 2m
        exp_samples:
          - {labels: '{gpu="0", holder="red/p"}', value: 1}
          - {labels: '{gpu="1", holder="2 pods"}', value: 1}
          - {labels: '{gpu="2", holder="red/q and maybe others"}', value: 1}
          - {labels: '{gpu="3", holder="free"}', value: 1}
      - expr: &heat_map |
          # panel
          group by (place, gpu, cell) (label_join(label_replace(card:labelgraft_holder:info and on (cluster,
          UUID) (row:labelgraft_gpus:busy{pod="", sharing!="unknown", sharing=~"mig|partitions"} >= 0.007143), "cell",
          "free part busy: $1", "holder", "(.*)") or on (cluster, node, gpu)
          label_replace(card:labelgraft_holder:info and on (cluster, UUID)
          (row:labelgraft_gpus:transcoding), "cell", "video: $1", "holder", "(.*)") or on (cluster, node,
          gpu) label_replace(card:labelgraft_holder:info and on (cluster, UUID)
          (row:labelgraft_gpus:measured{pod!="", sharing!="unknown"} and on (cluster, UUID) 100 *
          card:labelgraft_activity:ratio < 5 unless row:labelgraft_gpus:idle), "cell", "part busy: $1",
          "holder", "(.*)") or on (cluster, node, gpu) label_join(count_values by (cluster, node, gpu,
          holder) ("percent", floor(100 * card:labelgraft_activity:ratio + 1e-6) * on (cluster, UUID)
          group_left (holder) card:labelgraft_holder:info), "cell", "% ", "percent", "holder") or on
          (cluster, node, gpu) label_replace(card:labelgraft_holder:info, "cell", "no reading: $1",
          "holder", "(.*)"), "place", " ", "cluster", "node"))
        eval_time: 2m
        exp_samples:
          - {labels: '{place=" n1", gpu="0", cell="58% red/p"}', value: 1}
          - {labels: '{place=" n1", gpu="1", cell="no reading: 2 pods"}', value: 1}
          - {labels: '{place=" n1", gpu="2", cell="100% red/q and maybe others"}', value: 1}
          - {labels: '{place=" n1", gpu="3", cell="0% free"}', value: 1}

  - name: the heat map judges a MIG instance by its own size
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node="n1", gpu="0", UUID="u0", namespace="red", pod="p", sharing="mig"}', values: 0.143x2}
      - {series: 'labelgraft_gpu_busy{node="n1", gpu="0", UUID="u0", namespace="red", pod="p", sharing="mig"}', values: 0.043x2}
      - {series: 'labelgraft_gpu_share{node="n1", gpu="0", UUID="u0", sharing="mig"}', values: 0.857x2}
      - {series: 'labelgraft_gpu_busy{node="n1", gpu="0", UUID="u0", sharing="mig"}', values: '0x2'}
      - {series: 'labelgraft_gpu_share{node="n1", gpu="1", UUID="u1", namespace="red", pod="q", sharing="mig"}', values: 0.143x2}
      - {series: 'labelgraft_gpu_busy{node="n1", gpu="1", UUID="u1", namespace="red", pod="q", sharing="mig"}', values: 0.004x2}
      - {series: 'labelgraft_gpu_share{node="n1", gpu="1", UUID="u1", sharing="mig"}', values: 0.857x2}
      - {series: 'labelgraft_gpu_busy{node="n1", gpu="1", UUID="u1", sharing="mig"}', values: '0x2'}
      - {series: 'labelgraft_gpu_share{node="n1", gpu="2", UUID="u2", sharing="mig"}', values: 1x2}
      - {series: 'labelgraft_gpu_busy{node="n1", gpu="2", UUID="u2", sharing="mig"}', values: 0.043x2}
    promql_expr_test:
      - expr: *heat_map
        eval_time: 2m
        exp_samples:
          - {labels: '{place=" n1", gpu="0", cell="part busy: red/p"}', value: 1}
          - {labels: '{place=" n1", gpu="1", cell="0% red/q"}', value: 1}
          - {labels: '{place=" n1", gpu="2", cell="free part busy: free"}', value: 1}
