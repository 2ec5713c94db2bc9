# For the GPU Operator in its DRA mode, which gives the exporter and its nodes other labels.
# Give this file after the one for your monitoring system.
config:
  upstreams:
    dcgm:
      discover: {selector: app=nvidia-dcgm-exporter-dra}

daemonSet:
  nodeSelectorOverride:
    nvidia.com/gpu.deploy.dcgm-exporter-dra: "true"
