# `explain` scrapes the exporter to tell a pod's cards.
kubernetes: {objects: [cluster/objects.yaml]}
upstreams: {dcgm: {kind: dcgm, url: "${EXPORTER}"}}
