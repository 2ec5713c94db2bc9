# Which price a GPU gets. Each node has one GPU, so its cost for an hour is its price.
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
  - name: the price with the most labels wins, though it is the lowest
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{cluster="east", node_pool="spot", modelName="T4", node="a", UUID="a", pod="p", team="A"}', values: 1x2}
      - {series: 'labelgraft_gpu_share{cluster="east", node_pool="spot", modelName="L4", node="b", UUID="b", pod="p", team="A"}', values: 1x2}
      - {series: 'labelgraft_gpu_share{cluster="east", node_pool="main", modelName="T4", node="c", UUID="c", pod="p", team="A"}', values: 1x2}
      - {series: 'labelgraft_gpu_share{cluster="west", node_pool="spot", modelName="T4", node="d", UUID="d", pod="p", team="A"}', values: 1x2}
      - {series: 'labelgraft_gpu_share{cluster="east", node_pool="main", modelName="L4", node="e", UUID="e", pod="p", team="A"}', values: 1x2}
      - {series: 'labelgraft_gpu_share{cluster="west", node_pool="spot", modelName="L4", node="f", UUID="f", pod="p", team="A"}', values: 1x2}
      - {series: 'labelgraft_gpu_share{cluster="west", node_pool="main", modelName="T4", node="g", UUID="g", pod="p", team="A"}', values: 1x2}
      - {series: 'labelgraft_gpu_share{cluster="west", node_pool="main", modelName="L4", node="h", UUID="h", pod="p", team="A"}', values: 1x2}
      - {series: 'model:labelgraft_price:per_gpu_hour{cluster="east", node_pool="spot", modelName="T4"}', values: '1x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{cluster="east", node_pool="spot"}', values: '2x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{cluster="east", modelName="T4"}', values: '3x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{node_pool="spot", modelName="T4"}', values: '4x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{cluster="east"}', values: '5x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{node_pool="spot"}', values: '6x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{modelName="T4"}', values: '7x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{}', values: '8x2'}
    promql_expr_test:
      - expr: sum by (node) (owner:labelgraft_cost:per_hour)
        eval_time: 2m
        exp_samples:
          - {labels: '{node="a"}', value: 1}
          - {labels: '{node="b"}', value: 2}
          - {labels: '{node="c"}', value: 3}
          - {labels: '{node="d"}', value: 4}
          - {labels: '{node="e"}', value: 5}
          - {labels: '{node="f"}', value: 6}
          - {labels: '{node="g"}', value: 7}
          - {labels: '{node="h"}', value: 8}
      - expr: sum by (node) (owner:labelgraft_gpus:unpriced > 0)
        eval_time: 2m
        exp_samples: []

  - name: of prices with as many labels the highest wins
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{cluster="east", node_pool="spot", modelName="T4", node="a", UUID="a", pod="p", team="A"}', values: 1x2}
      - {series: 'labelgraft_gpu_share{cluster="east", node_pool="spot", modelName="L4", node="b", UUID="b", pod="p", team="A"}', values: 1x2}
      - {series: 'labelgraft_gpu_share{cluster="east", node_pool="spot", modelName="A30", node="c", UUID="c", pod="p", team="A"}', values: 1x2}
      - {series: 'labelgraft_gpu_share{cluster="west", node_pool="lab", modelName="V100", node="d", UUID="d", pod="p", team="A"}', values: 1x2}
      - {series: 'labelgraft_gpu_share{cluster="west", node_pool="lab", modelName="P4", node="e", UUID="e", pod="p", team="A"}', values: 1x2}
      - {series: 'labelgraft_gpu_share{cluster="west", node_pool="main", modelName="P4", node="f", UUID="f", pod="p", team="A"}', values: 1x2}
      - {series: 'model:labelgraft_price:per_gpu_hour{cluster="east", node_pool="spot"}', values: '3x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{cluster="east", modelName="T4"}', values: '4x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{node_pool="spot", modelName="T4"}', values: '2x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{node_pool="spot", modelName="L4"}', values: '5x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{cluster="east", modelName="A30"}', values: '1x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{cluster="west"}', values: '7x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{node_pool="lab"}', values: '8x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{modelName="V100"}', values: '9x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{modelName="P4"}', values: '6x2'}
    promql_expr_test:
      - expr: sum by (node) (owner:labelgraft_cost:per_hour)
        eval_time: 2m
        exp_samples:
          - {labels: '{node="a"}', value: 4} # 3, 4 and 2
          - {labels: '{node="b"}', value: 5} # 3 and 5
          - {labels: '{node="c"}', value: 3} # 3 and 1
          - {labels: '{node="d"}', value: 9} # 7, 8 and 9
          - {labels: '{node="e"}', value: 8} # 7, 8 and 6
          - {labels: '{node="f"}', value: 7} # 7 and 6

  - name: a price for one cluster or pool is not another's, even on a node of the same name
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{cluster="east", node_pool="main", modelName="T4", node="a", UUID="a", pod="p", team="A"}', values: 1x2}
      - {series: 'labelgraft_gpu_share{cluster="west", node_pool="main", modelName="T4", node="a", UUID="a", pod="p", team="A"}', values: 1x2}
      - {series: 'labelgraft_gpu_share{cluster="west", node_pool="spot", modelName="T4", node="b", UUID="b", pod="p", team="A"}', values: 1x2}
      - {series: 'labelgraft_gpu_share{modelName="T4", node="c", UUID="c", pod="p", team="A"}', values: 1x2}
      - {series: 'model:labelgraft_price:per_gpu_hour{cluster="east", modelName="T4"}', values: '2x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{node_pool="spot", modelName="T4"}', values: '1x2'}
    promql_expr_test:
      - expr: owner:labelgraft_cost:per_hour
        eval_time: 2m
        exp_samples:
          - {labels: 'owner:labelgraft_cost:per_hour{cluster="east", node="a", modelName="T4", team="A"}', value: 2}
          - {labels: 'owner:labelgraft_cost:per_hour{cluster="west", node="b", modelName="T4", team="A"}', value: 1}
      - expr: sum by (cluster, node) (owner:labelgraft_gpus:unpriced > 0)
        eval_time: 2m
        exp_samples:
          - {labels: '{cluster="west", node="a"}', value: 1}
          - {labels: '{node="c"}', value: 1}

  - name: two rulers' prices count once, a price of 0 is a price, and a negative one is none
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{node_pool="spot", modelName="T4", node="a", UUID="a", pod="p", team="A"}', values: 1x2}
      - {series: 'labelgraft_gpu_share{node_pool="own", modelName="T4", node="b", UUID="b", pod="p", team="A"}', values: 1x2}
      - {series: 'labelgraft_gpu_share{node_pool="odd", modelName="T4", node="c", UUID="c", pod="p", team="A"}', values: 1x2}
      - {series: 'model:labelgraft_price:per_gpu_hour{node_pool="spot", modelName="T4", prometheus_replica="0"}', values: '1x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{node_pool="spot", modelName="T4", prometheus_replica="1"}', values: '1.5x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{node_pool="own", modelName="T4"}', values: '0x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{node_pool="odd", modelName="T4"}', values: '-1x2'}
      # Five labels, of which one counts.
      - {series: 'model:labelgraft_price:per_gpu_hour{modelName="T4", prometheus="k8s", service="prices", endpoint="http", replica="0"}', values: '3x2'}
    promql_expr_test:
      - expr: sum by (cluster, node) (owner:labelgraft_cost:per_hour)
        eval_time: 2m
        exp_samples:
          - {labels: '{node="a"}', value: 1.5}
          - {labels: '{node="b"}', value: 0}
          - {labels: '{node="c"}', value: 3}
      - expr: sum by (cluster, node_pool) (node:labelgraft_price:per_gpu_hour{node="a"})
        eval_time: 2m
        exp_samples:
          - {labels: '{node_pool="spot"}', value: 1.5}
      - expr: count by (cluster) (pool:labelgraft_model:info)
        eval_time: 2m
        exp_samples:
          - {labels: '{}', value: 3}

  - name: a label that the ruler puts on all its series does not count
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{cluster="east", node_pool="main", modelName="T4", node="a", UUID="a", pod="p", team="A"}', values: 1x2}
      - {series: 'pool:labelgraft_model:info{cluster="east", node_pool="main", modelName="T4", region="eu"}', values: 1x2}
      - {series: 'model:labelgraft_price:per_gpu_hour{modelName="T4", region="eu"}', values: '2x2'}
    promql_expr_test:
      - expr: sum by (node) (owner:labelgraft_cost:per_hour)
        eval_time: 2m
        exp_samples:
          - {labels: '{node="a"}', value: 2}

  - name: the GPUs that a price with another label may be for are unpriced
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{cluster="east", node_pool="main", modelName="T4", node="a", UUID="a", pod="p", team="A"}', values: 1x2}
      - {series: 'labelgraft_gpu_share{cluster="west", node_pool="main", modelName="T4", node="b", UUID="b", pod="p", team="A"}', values: 1x2}
      - {series: 'labelgraft_gpu_share{cluster="west", node_pool="main", modelName="L4", node="c", UUID="c", pod="p", team="A"}', values: 1x2}
      - {series: 'labelgraft_gpu_share{cluster="north", node_pool="main", modelName="A30", node="d", UUID="d", pod="p", team="A"}', values: 1x2}
      - {series: 'labelgraft_gpu_share{cluster="west", node_pool="main", modelName="A30", node="e", UUID="e", pod="p", team="A"}', values: 1x2}
      - {series: 'model:labelgraft_price:per_gpu_hour{}', values: '2x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{cluster="east", modelName="T4", team="B"}', values: '1x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{modelName="L4", queue="lab"}', values: '1x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{cluster="north", zone="z"}', values: '1x2'}
    promql_expr_test:
      - expr: sum by (node) (owner:labelgraft_cost:per_hour)
        eval_time: 2m
        exp_samples:
          - {labels: '{node="b"}', value: 2}
          - {labels: '{node="e"}', value: 2}
      - expr: sum by (node) (owner:labelgraft_gpus:unpriced > 0)
        eval_time: 2m
        exp_samples:
          - {labels: '{node="a"}', value: 1}
          - {labels: '{node="c"}', value: 1}
          - {labels: '{node="d"}', value: 1}
      - expr: sum by (cluster, modelName) (model:labelgraft_price:unusable)
        eval_time: 2m
        exp_samples:
          - {labels: '{cluster="east", modelName="T4"}', value: 1}
          - {labels: '{modelName="L4"}', value: 1}
          - {labels: '{cluster="north"}', value: 1}

  - name: a price with nothing but another label leaves all GPUs unpriced
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{cluster="east", node_pool="main", modelName="T4", node="a", UUID="a", pod="p", team="A"}', values: 1x2}
      - {series: 'model:labelgraft_price:per_gpu_hour{modelName="T4"}', values: '2x2'}
      - {series: 'model:labelgraft_price:per_gpu_hour{team="B"}', values: '9x2'}
    promql_expr_test:
      - expr: sum by (node) (owner:labelgraft_cost:per_hour)
        eval_time: 2m
        exp_samples: []
      - expr: sum by (node) (owner:labelgraft_gpus:unpriced > 0)
        eval_time: 2m
        exp_samples:
          - {labels: '{node="a"}', value: 1}

  - name: a price that was scraped from a pod is for all pods
    interval: 1m
    input_series:
      - {series: 'labelgraft_gpu_share{modelName="T4", node="a", UUID="a", namespace="ml", pod="p", team="A"}', values: 1x2}
      - {series: 'model:labelgraft_price:per_gpu_hour{modelName="T4", namespace="finance", pod="prices"}', values: 3x2}
    promql_expr_test:
      - expr: sum by (cluster, team) (owner:labelgraft_cost:per_hour)
        eval_time: 2m
        exp_samples: [{labels: '{team="A"}', value: 3}]
