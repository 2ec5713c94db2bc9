# For AMD's GPU operator beside NVIDIA's. Give this file after the one for your monitoring system.
amd:
  enabled: true
