# The keys and sources that this release added. Those of earlier releases are in their own files.
kubernetes: {objects: [input/objects.yaml], watch: [claims, jobs]}
gpu_resources: [nvidia.com/a100, "example.com/gpu-*"]
constant_labels: {cluster: east}
labels:
  mapped: [{from: pod.labels.tier, map: {batch: low, online: high}}]
  source: [owner.labels.key, owner.annotations.key, labels.mapped, labels.cluster]
upstreams:
  dcgm: {kind: dcgm, url: http://127.0.0.1:1/, ledger: {reservation_namespaces: [reservations]}}
  ksm: {kind: kube-state-metrics, url: http://127.0.0.1:1/}
limits: {total_scrape_bytes: 2GiB}
