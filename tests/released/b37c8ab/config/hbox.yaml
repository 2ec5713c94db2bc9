# yaml-language-server: $schema=schema.json
#
# What the two Go proxies of 360's HBox platform did, by config alone. Its published description shows
# neither the keys behind the short names nor the node selector step of `gpu_product`: those are inferred.

allow:
  pod_labels: &pod_keys
    - hbox.qihoo.net/priority
    - hbox.qihoo.net/product.creator
    - hbox.qihoo.net/trace.env
    - hbox.qihoo.net/trace.pid
    - hbox.qihoo.net/trace.app
    - hbox.qihoo.net/trace.sid
    - hbox.qihoo.net/trace.uid
    - hbox.qihoo.net/trace.uname
    - hbox.qihoo.net/trace.pname
    - hbox.qihoo.net/user.mail
    - hbox.qihoo.net/user.displayname
  pod_annotations: *pod_keys
  node_labels:
    - dev1.hbox.qihoo.net/owner
    - dev1.hbox.qihoo.net/products.training
    - dev1.hbox.qihoo.net/usage.online.status

# Each key is looked for among the labels first, and then among the annotations. That holds for
# product.type in the conditions too, which is why those steps come in pairs.
labels:
  node_ip: node.ip
  pod_ip: pod.ip
  trace_pid:
    - pod.labels.hbox.qihoo.net/trace.pid
    - pod.annotations.hbox.qihoo.net/trace.pid
  trace_uid:
    - pod.labels.hbox.qihoo.net/trace.uid
    - pod.annotations.hbox.qihoo.net/trace.uid
  displayname:
    - pod.labels.hbox.qihoo.net/user.displayname
    - pod.annotations.hbox.qihoo.net/user.displayname
  creator:
    - pod.labels.hbox.qihoo.net/trace.uname
    - pod.annotations.hbox.qihoo.net/trace.uname
  product_type:
    - pod.labels.hbox.qihoo.net/product.type
    - pod.annotations.hbox.qihoo.net/product.type
  shared_scheduling:
    - pod.labels.hbox.qihoo.net/shared.scheduling
    - pod.annotations.hbox.qihoo.net/shared.scheduling
  gpu_product:
    - pod.labels.hbox.qihoo.net/product.series
    - pod.node_selector.hbox.qihoo.net/gpu.product
    - pod.labels.hbox.qihoo.net/gpu.product
  trace_sid:
    - from: pod.labels.global/index
      when: {pod.labels.hbox.qihoo.net/product.type: perception}
    - from: pod.labels.global/index
      when:
        pod.labels.hbox.qihoo.net/product.type: "!*"
        pod.annotations.hbox.qihoo.net/product.type: perception
    - pod.labels.hbox.qihoo.net/trace.sid
    - pod.annotations.hbox.qihoo.net/trace.sid
  old_sid:
    - from: pod.labels.hbox.qihoo.net/trace.sid
      when: {pod.labels.hbox.qihoo.net/product.type: perception}
    - from: pod.labels.hbox.qihoo.net/trace.sid
      when:
        pod.labels.hbox.qihoo.net/product.type: "!*"
        pod.annotations.hbox.qihoo.net/product.type: perception
    - from: pod.annotations.hbox.qihoo.net/trace.sid
      when: {pod.labels.hbox.qihoo.net/product.type: perception}
    - from: pod.annotations.hbox.qihoo.net/trace.sid
      when:
        pod.labels.hbox.qihoo.net/product.type: "!*"
        pod.annotations.hbox.qihoo.net/product.type: perception
  trace_app:
    - from: pod.labels.app
      when: {pod.labels.hbox.qihoo.net/product.type: perception}
    - from: pod.labels.app
      when:
        pod.labels.hbox.qihoo.net/product.type: "!*"
        pod.annotations.hbox.qihoo.net/product.type: perception
    - from: pod.labels.volcano.sh/job-name
      when: {pod.labels.hbox.qihoo.net/product.type: [hbox2pro, hbox2proSub]}
    - from: pod.labels.volcano.sh/job-name
      when:
        pod.labels.hbox.qihoo.net/product.type: "!*"
        pod.annotations.hbox.qihoo.net/product.type: [hbox2pro, hbox2proSub]
    - pod.labels.hbox.qihoo.net/trace.app
    - pod.annotations.hbox.qihoo.net/trace.app

upstreams:
  dcgm:
    kind: dcgm
    url: http://127.0.0.1:9400/metrics
    prefix: HBOX_
    keep: [DCGM_FI_DEV_GPU_UTIL, DCGM_FI_DEV_GPU_TEMP, DCGM_FI_DEV_POWER_USAGE, DCGM_FI_PROF_SM_ACTIVE]
  ksm:
    kind: kube-state-metrics
    url: http://kube-state-metrics.kube-system.svc:8080/metrics
    prefix: hbox_
    keep: [kube_pod_container_resource_requests, kube_pod_status_ready, kube_node_status_allocatable]

limits:
  added_labels: 48                # a pod with every key, as label and as annotation, gets 41
