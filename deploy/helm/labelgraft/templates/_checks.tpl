{{/* Refuses values that fit the schema, but not each other. */}}
{{- define "labelgraft.checks" -}}
{{- if and .Values.config .Values.configFile -}}
  {{- fail "set config or configFile, not both: configFile is used as it is" -}}
{{- end -}}

{{- $config := include "labelgraft.config" . | fromYaml -}}
{{- with $config.Error -}}
  {{- fail (printf "configFile is not valid: %s" .) -}}
{{- end -}}
{{- if not (and $config.upstreams (kindIs "map" $config.upstreams)) -}}
  {{- fail "the config has no upstreams" -}}
{{- end -}}
{{- if and (ne .Values.mode "kube-state-metrics") (not ($config.kubernetes).node) -}}
  {{- fail "the config needs `kubernetes: {node: \"${NODE_NAME}\"}` in this mode, or every node's proxy would watch and serve the whole cluster" -}}
{{- end -}}

{{- $web := .Values.web -}}
{{- if and $web.clientCaSecret (not $web.tlsSecret) -}}
  {{- fail "web.clientCaSecret needs web.tlsSecret" -}}
{{- end -}}
{{- if include "labelgraft.hasWebConfig" . -}}
  {{- if eq .Values.mode "sidecar" -}}
    {{- fail "web has no effect in mode sidecar: mount a web config in the exporter's pod, and name it in config.web_config_file" -}}
  {{- end -}}
  {{- if ne (toString $config.web_config_file) "web.yml" -}}
    {{- fail "the values under web need `web_config_file: web.yml` in the config, or the port would stay open" -}}
  {{- end -}}
{{- else if and $config.web_config_file (ne .Values.mode "sidecar") -}}
  {{- fail "the config names a web_config_file: use the values under web, which also set up the probes" -}}
{{- end -}}

{{- if .Values.podMonitor.enabled -}}
  {{- /* Helm can compare durations only as dates. */ -}}
  {{- $start := toDate "2006" "2000" -}}
  {{- $next := dateModify .Values.podMonitor.interval $start -}}
  {{- if and ($next.After $start) ((dateModify .Values.podMonitor.scrapeTimeout $start).After $next) -}}
    {{- fail "podMonitor.scrapeTimeout must not be longer than podMonitor.interval" -}}
  {{- end -}}
  {{- if and $web.tlsSecret (not .Values.podMonitor.tlsConfig) -}}
    {{- fail "web.tlsSecret needs podMonitor.tlsConfig, with the ca and the serverName of the certificate" -}}
  {{- end -}}
  {{- if and $web.basicAuthUsers (not .Values.podMonitor.basicAuth) -}}
    {{- fail "web.basicAuthUsers needs podMonitor.basicAuth" -}}
  {{- end -}}
{{- end -}}
{{- end -}}
