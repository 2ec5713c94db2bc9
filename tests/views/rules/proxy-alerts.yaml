# Alerts on the proxy itself. In each case the proxy `fine` must stay quiet.
rule_files: [../../../deploy/helm/labelgraft/files/rules/*.yaml, ../../../deploy/helm/labelgraft/files/example-prices.yaml]
group_eval_order:
  - labelgraft-prices
  - labelgraft-thresholds
  - labelgraft-gpus
  - labelgraft-cards
  - labelgraft-gpu-means
  - labelgraft-scheduler
  - labelgraft-owners
  - labelgraft-workload-means
  - labelgraft-energy-models
  - labelgraft-energy
  - labelgraft-faults
  - labelgraft-work
  - labelgraft-stragglers
  - labelgraft-mig
  - labelgraft-gpu-alerts
  - labelgraft-gpu-slow-alerts
  - labelgraft-proxy-alerts
tests:
  - name: the proxy is down
    interval: 1m
    input_series:
      - {series: 'labelgraft_build_info{job="self", instance="sick"}', values: 1x4 stale}
      - {series: 'up{job="self", instance="sick"}', values: 1x4 0x10}
      - {series: 'labelgraft_build_info{job="self", instance="fine"}', values: 1x15}
      - {series: 'up{job="self", instance="fine"}', values: 1x15}
      - {series: 'up{job="node-exporter", instance="fine"}', values: '0x15'}
    alert_rule_test:
      - {alertname: LabelgraftDown, eval_time: 14m, exp_alerts: []}
      - alertname: LabelgraftDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: sick}
            exp_annotations:
              summary: Prometheus cannot scrape the proxy sick.
              runbook: >-
                Read the scrape error on Prometheus' targets page, then the pod's events and log. If the pod
                runs, check network policies and the scraper's certificate or password.

  - name: one of several targets is down
    interval: 1m
    input_series:
      - {series: 'labelgraft_upstream_up{instance="sick", upstream="ksm", target="a"}', values: 1x5}
      - {series: 'labelgraft_upstream_up{instance="sick", upstream="ksm", target="b"}', values: '0x5'}
      - {series: 'labelgraft_upstream_up{instance="fine", upstream="ksm", target="a"}', values: 1 0 1x3}
    alert_rule_test:
      - {alertname: LabelgraftUpstreamDown, eval_time: 4m, exp_alerts: []}
      - alertname: LabelgraftUpstreamDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, instance: sick, upstream: ksm}
            exp_annotations:
              summary: The proxy sick cannot fetch its upstream ksm.
              runbook: >-
                The proxy's status page and log give the target and the reason. Check that the exporter
                runs, and that `url` or `discover` still points at it.

  - name: an exporter is missed only where a node needs it
    interval: 1m
    input_series:
      # No node has GPUs.
      - {series: 'ksm_node_ready{cluster="empty", node="cpu"}', values: 1x10}
      - {series: 'labelgraft_upstream_up{cluster="empty", upstream="dcgm"}', values: '0x10'}
      - {series: 'labelgraft_upstream_requests_total{cluster="empty", upstream="dcgm", result="upstream_error"}', values: 0+2x10}
      - {series: 'labelgraft_upstream_up{cluster="empty", upstream="kepler"}', values: '0x10'}
      # One pool has no node, and the other's exporter answers.
      - {series: 'ksm_node_ready{cluster="pools", node="gpu"}', values: 1x10}
      - {series: 'ksm_node_gpu_capacity{cluster="pools", node="gpu"}', values: 1x10}
      - {series: 'labelgraft_gpu_share{cluster="pools", node="gpu", UUID="a"}', values: 1x10}
      - {series: 'labelgraft_upstream_up{cluster="pools", upstream="dcgm-spot"}', values: '0x10'}
      # The selector is wrong, under a device plugin or under DRA.
      - {series: 'ksm_node_ready{cluster="plugin", node="gpu"}', values: 1x10}
      - {series: 'ksm_node_gpu_capacity{cluster="plugin", node="gpu"}', values: 1x10}
      - {series: 'labelgraft_upstream_up{cluster="plugin", upstream="dcgm"}', values: '0x10'}
      - {series: 'ksm_node_ready{cluster="dra", node="gpu"}', values: 1x10}
      - {series: 'labelgraft_node_dra_info{cluster="dra", node="gpu"}', values: 1x10}
      - {series: 'labelgraft_upstream_up{cluster="dra", upstream="dcgm"}', values: '0x10'}
      # Nothing lists the nodes.
      - {series: 'labelgraft_upstream_up{cluster="blind", upstream="dcgm"}', values: '0x10'}
    promql_expr_test:
      - expr: group by (cluster, upstream) (ALERTS{alertname="LabelgraftUpstreamDown", alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{cluster="empty", upstream="kepler"}', value: 1}
          - {labels: '{cluster="plugin", upstream="dcgm"}', value: 1}
          - {labels: '{cluster="dra", upstream="dcgm"}', value: 1}
          - {labels: '{cluster="blind", upstream="dcgm"}', value: 1}

  - name: the only target is down
    interval: 1m
    input_series:
      - {series: 'labelgraft_upstream_requests_total{instance="sick", upstream="dcgm", result="ok"}', values: 7x10}
      - series: labelgraft_upstream_requests_total{instance="sick", upstream="dcgm", result="timeout"}
        values: 0+2x10
      - {series: 'labelgraft_upstream_requests_total{instance="fine", upstream="dcgm", result="ok"}', values: 0+1x10}
      - series: labelgraft_upstream_requests_total{instance="fine", upstream="dcgm", result="timeout"}
        values: 0+1x10
    alert_rule_test:
      - alertname: LabelgraftUpstreamDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, instance: sick, upstream: dcgm}
            exp_annotations:
              summary: The proxy sick cannot fetch its upstream dcgm.
              runbook: >-
                The proxy's status page and log give the target and the reason. Check that the exporter
                runs, and that `url` or `discover` still points at it.

  - name: a slow scraper and a full queue are not the exporter's fault
    interval: 1m
    input_series:
      - series: labelgraft_upstream_requests_total{instance="sick", upstream="dcgm", result="busy"}
        values: 0+2x15
      - series: labelgraft_upstream_requests_total{instance="fine", upstream="dcgm", result="abandoned"}
        values: 0+2x15
    alert_rule_test:
      - {alertname: LabelgraftUpstreamDown, eval_time: 15m, exp_alerts: []}
      - alertname: LabelgraftOverloaded
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: sick, upstream: dcgm}
            exp_annotations:
              summary: The proxy sick has no time for some targets of its upstream dcgm.
              runbook: >-
                Their series are missing, though they may be well. Raise the scrape timeout, mend the
                targets that hang, or run a proxy on each node.

  - name: the API server has been silent for ten minutes
    interval: 1m
    input_series:
      - series: labelgraft_apiserver_last_contact_timestamp_seconds{instance="sick", resource="pods"}
        values: '0x15'
      - series: labelgraft_apiserver_last_contact_timestamp_seconds{instance="sick", resource="nodes"}
        values: 0+60x15
      - series: labelgraft_apiserver_last_contact_timestamp_seconds{instance="fine", resource="pods"}
        values: -50+60x15
    alert_rule_test:
      - {alertname: LabelgraftCacheStale, eval_time: 10m, exp_alerts: []}
      - alertname: LabelgraftCacheStale
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, instance: sick}
            exp_annotations:
              summary: The proxy sick does not hear from the API server, so new pods get no labels.
              runbook: >-
                The proxy's log names the request that fails. Check that its service account may list and
                watch that resource, and that no network policy bars the API server.

  - name: the cache never syncs
    interval: 1m
    input_series:
      - {series: 'labelgraft_cache_synced{instance="sick"}', values: '0x5'}
      - {series: 'labelgraft_cache_synced{instance="fine"}', values: 0 1x4}
    alert_rule_test:
      - alertname: LabelgraftCacheStale
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, instance: sick}
            exp_annotations:
              summary: The proxy sick does not hear from the API server, so new pods get no labels.
              runbook: >-
                The proxy's log names the request that fails. Check that its service account may list and
                watch that resource, and that no network policy bars the API server.

  - name: one join in four misses, and series without a pod do not water that down
    interval: 1m
    input_series:
      - {series: 'labelgraft_joins_total{instance="sick", upstream="dcgm", result="joined"}', values: 0+30x20}
      - {series: 'labelgraft_joins_total{instance="sick", upstream="dcgm", result="pod_not_found"}', values: 0+10x20}
      - {series: 'labelgraft_joins_total{instance="sick", upstream="dcgm", result="no_pod"}', values: 0+900x20}
      - {series: 'labelgraft_joins_total{instance="fine", upstream="dcgm", result="joined"}', values: 0+99x20}
      - {series: 'labelgraft_joins_total{instance="fine", upstream="dcgm", result="uid_mismatch"}', values: 0+1x20}
      - {series: 'labelgraft_joins_total{instance="fine", upstream="dcgm", result="no_pod"}', values: 0+900x20}
    alert_rule_test:
      - {alertname: LabelgraftJoinMisses, eval_time: 15m, exp_alerts: []}
      - alertname: LabelgraftJoinMisses
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: sick, upstream: dcgm}
            exp_annotations:
              summary: sick finds no pod for 25% of the dcgm series that name one.
              runbook: >-
                The `result` label of labelgraft_joins_total gives the reason. Run `labelgraft explain` on
                one of the pods, and check that `kubernetes.node` is the exporter's node.

  - name: lines are dropped again and again, not just once
    interval: 1m
    input_series:
      - {series: 'labelgraft_lines_dropped_total{instance="sick", upstream="dcgm", reason="value"}', values: 0+8x20}
      - {series: 'labelgraft_lines_dropped_total{instance="fine", upstream="dcgm", reason="value"}', values: 0 8x19}
    alert_rule_test:
      - {alertname: LabelgraftLinesDropped, eval_time: 15m, exp_alerts: []}
      - alertname: LabelgraftLinesDropped
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, instance: sick, upstream: dcgm, reason: value}
            exp_annotations:
              summary: sick keeps dropping lines of dcgm (value).
              runbook: >-
                The proxy's log gives the cause. Save one scrape of the exporter and pass it to `labelgraft
                enrich` for the line numbers. With dcgm-exporter, look for a text field or a repeated one in
                its counters file.

  - name: a bad config stays in place
    interval: 1m
    input_series:
      - {series: 'labelgraft_config_last_reload_successful{instance="sick"}', values: 1 0x5}
      - {series: 'labelgraft_config_last_reload_successful{instance="fine"}', values: 1 0 0 1x3}
      - {series: 'labelgraft_config_reload_pending{instance="waiting"}', values: 0 1x5}
      - {series: 'labelgraft_config_reload_pending{instance="fine"}', values: 0 0 0 1 0x2}
      - {series: 'labelgraft_config_files_refused{instance="bad-key"}', values: 0 2x5}
      - {series: 'labelgraft_config_files_refused{instance="sick"}', values: 0 1x5}
    alert_rule_test:
      - {alertname: LabelgraftReloadFailed, eval_time: 5m, exp_alerts: []}
      - alertname: LabelgraftReloadFailed
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, instance: sick}
            exp_annotations:
              summary: The proxy sick runs on an old config, certificate or credential.
              runbook: &reload >-
                Its status page names the file and the cause. Mend it soon: a proxy that restarts with
                a bad file does not come up.
          - exp_labels: {severity: warning, instance: waiting}
            exp_annotations:
              summary: The proxy waiting runs on an old config, certificate or credential.
              runbook: *reload
          - exp_labels: {severity: warning, instance: bad-key}
            exp_annotations:
              summary: The proxy bad-key runs on an old config, certificate or credential.
              runbook: *reload
