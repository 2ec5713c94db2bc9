# yaml-language-server: $schema=schema.json
#
# A DaemonSet beside Kepler, for energy by team. Set NODE_NAME from spec.nodeName.
# The labels of Kepler 0.8 and of 0.10 and later are both understood; 0.8 listens on port 9102.

kubernetes:
  node: ${NODE_NAME}

labels:
  team: namespace.labels.team

upstreams:
  kepler:
    kind: kepler
    discover: {namespace: kepler, selector: app.kubernetes.io/name=kepler, port: 28282}
    keep: [kepler_*]
