# yaml-language-server: $schema=schema.json
#
# A DaemonSet in front of each kubelet's cAdvisor. Set NODE_NAME from spec.nodeName and NODE_IP from
# status.hostIP. The service account also needs `get` on `nodes/metrics`.

kubernetes:
  node: ${NODE_NAME}

labels:
  team: namespace.labels.team

upstreams:
  cadvisor:
    kind: cadvisor
    # For an IPv6 address, write https://[${NODE_IP}]:10250/...
    url: https://${NODE_IP}:10250/metrics/cadvisor
    keep: [container_cpu_*, container_memory_*, container_network_*]
    authorization:
      credentials_file: /var/run/secrets/kubernetes.io/serviceaccount/token
    tls_config:
      # A kubelet's certificate is often self-signed. Then this needs `insecure_skip_verify: true`.
      ca_file: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
