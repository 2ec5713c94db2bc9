kubernetes:
  node: ${NODE_NAME}
upstreams:
  ksm: null
  dcgm:
    discover: null
    url: http://127.0.0.1:9400/metrics
