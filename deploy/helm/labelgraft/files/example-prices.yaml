# EXAMPLES, TO BE COPIED AND EDITED: these are not your prices, nor anyone's.
#
# The price of one whole GPU for one hour, in any one currency, by the ledger's `modelName`.
# A model that is not listed is left out of costs, as unpriced. With Helm, set `rules.prices`.
# A price may also have the labels `cluster` and `node_pool`. The one with the most labels wins.
# Mimir takes at most 20 rules in a group, so start another for more models.
groups:
  - name: labelgraft-prices
    interval: 1m
    rules:
      - record: model:labelgraft_price:per_gpu_hour
        labels: {modelName: NVIDIA H100 80GB HBM3}
        expr: vector(4)
      - record: model:labelgraft_price:per_gpu_hour
        labels: {modelName: NVIDIA A100-SXM4-80GB}
        expr: vector(2)
      - record: model:labelgraft_price:per_gpu_hour
        labels: {modelName: NVIDIA L40S}
        expr: vector(1)
      - record: model:labelgraft_price:per_gpu_hour
        labels: {modelName: NVIDIA L4}
        expr: vector(0.5)
      - record: model:labelgraft_price:per_gpu_hour
        labels: {modelName: AMD Instinct MI300X OAM}
        expr: vector(3)
