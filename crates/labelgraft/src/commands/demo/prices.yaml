# The demo's prices are examples, and no one's real ones.
currency: USD
rates:
  - {where: {modelName: "*H100*"}, price: 3.20}
  - {where: {modelName: "*MI300X*"}, price: 2.90}
  - {where: {modelName: "*A100*"}, price: 1.80}
  - {where: {modelName: "*L40S"}, price: 1.10}
  - {where: {modelName: "*L4"}, price: 0.45}
budgets:
  - {where: {team: language}, per_month: 40000}
  - {where: {team: vision}, per_month: 15000}
  - {where: {team: speech}, gpu_hours_per_month: 9000}
