# For AMD's GPU operator, in a cluster with no NVIDIA cards. Give this file after the one for your monitoring system.
nvidia:
  enabled: false
amd:
  enabled: true
