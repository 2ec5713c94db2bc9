# What this release offered. tests/released/offered.rs says what each key means.
cluster: input

commands:
  - --help
  - --version
  - -h
  - -V
  - help serve
  - schema
  - completions bash
  - completions elvish
  - completions fish
  - completions powershell
  - completions zsh
  - check --config config/views.yaml --log-format text
  - --log-format json check --config config/views.yaml
  - enrich --config config/views.yaml --objects input/objects.yaml --upstream dcgm input/dcgm.prom --format text
  - enrich --config config/views.yaml --objects input/objects.yaml --upstream dcgm input/dcgm.prom --format openmetrics
  - explain ml/train-0 --config config/views.yaml --objects input/objects.yaml --output text
  - cardinality --config config/views.yaml --objects input/objects.yaml --upstream dcgm input/dcgm.prom --format text -o text

json_keys:
  explain ml/train-0 --config config/views.yaml --objects input/objects.yaml -o json:
    - /namespace
    - /pod
    - /found
    - /node
    - /upstreams/0/name
    - /upstreams/0/labels/0/name
    - /upstreams/0/labels/0/value
    - /upstreams/0/labels/0/from
    - /upstreams/0/notes/0/label
    - /upstreams/0/notes/0/from
    - /upstreams/0/notes/0/reason
    - /upstreams/0/notes/0/detail
  cardinality --config config/views.yaml --objects input/objects.yaml --upstream dcgm input/dcgm.prom --output json:
    - /upstream
    - /before/series
    - /before/bytes
    - /after/most_labels
    - /after/most_labels_metric
    - /added_labels/0/name
    - /added_labels/0/series
    - /added_labels/0/distinct_values
    - /added_labels/0/bytes
    - /warnings

demo_routes: [/, /-/healthy, /health, /-/ready, /metrics/dcgm, "/metrics/ksm?resources=pods"]

own_metrics:
  labelgraft_build_info: [version]
  labelgraft_cache_objects: [resource, state]
  labelgraft_cache_synced: []
  labelgraft_config_files_refused: []
  labelgraft_config_last_reload_success_timestamp_seconds: []
  labelgraft_config_last_reload_successful: []
  labelgraft_config_reload_pending: []
  labelgraft_config_reloads_total: [result]
  labelgraft_joins_total: [result, upstream]
  labelgraft_labels_limited_total: [limit, upstream]
  labelgraft_ledger_ignored_total: [reason, upstream]
  labelgraft_lines_dropped_total: [reason, upstream]
  labelgraft_response_bytes_total: [route]
  labelgraft_scrape_duration_seconds_bucket: [le, route]
  labelgraft_scrape_duration_seconds_count: [route]
  labelgraft_scrape_duration_seconds_sum: [route]
  labelgraft_scrapes_in_flight: []
  labelgraft_scrapes_total: [result, route]
  labelgraft_upstream_bytes_total: [upstream]
  labelgraft_upstream_requests_total: [result, upstream]
  process_cpu_seconds_total: []
  process_max_fds: []
  process_open_fds: []
  process_resident_memory_bytes: []
  process_start_time_seconds: []
  process_threads: []
  process_virtual_memory_bytes: []

every_value:
  shows: ["[::]:8443", log-format=json, "maxUnavailable: 3", Always, "scrapeTimeout: 50s"]
  lacks: ["\nkind: ServiceAccount\n", "\nkind: ClusterRole\n"]
