{{/* The vendors that get a DaemonSet, as a JSON list. */}}
{{- define "labelgraft.vendors" -}}
{{- $vendors := list -}}
{{- if ne (toString (.Values.nvidia).enabled) "false" -}}{{- $vendors = append $vendors "nvidia" -}}{{- end -}}
{{- if (.Values.amd).enabled -}}{{- $vendors = append $vendors "amd" -}}{{- end -}}
{{- if and (eq .Values.mode "sidecar") (has "amd" $vendors) -}}
  {{- fail "mode sidecar is for dcgm-exporter: with amd.enabled, use mode gpu-operator or complete" -}}
{{- end -}}
{{- if has .Values.mode (list "gpu-operator" "complete") -}}
  {{- if not $vendors -}}
    {{- fail "this mode needs nvidia.enabled or amd.enabled" -}}
  {{- end -}}
  {{- if and .Values.configFile (gt (len $vendors) 1) -}}
    {{- fail "each vendor has a proxy of its own, and one configFile cannot serve both: use config, or one release for each" -}}
  {{- end -}}
{{- end -}}
{{- toJson $vendors -}}
{{- end -}}

{{/* Takes the other vendor's upstreams out of a proxy's scope, and gives AMD's proxy its names and its nodes. */}}
{{- define "labelgraft.narrowToVendor" -}}
{{- $isAmd := eq .Vendor "amd" -}}
{{- $upstreams := (.Values.config).upstreams -}}
{{- range $name, $upstream := $upstreams -}}
  {{- /* The two default upstreams are named after their kinds. */ -}}
  {{- if eq (toString (($upstream).kind | default $name)) (ternary "dcgm" "amd" $isAmd) -}}
    {{- $_ := unset $upstreams $name -}}
  {{- end -}}
{{- end -}}
{{- if $isAmd -}}
  {{- $_ := set . "Suffix" "-amd" -}}
  {{- $daemonSet := merge (omit .Values.amd "enabled") (pick .Values.daemonSet "resources" "maxUnavailable") -}}
  {{- if not (or $daemonSet.nodeSelector $daemonSet.affinity) -}}
    {{- $_ := set $daemonSet "nodeSelector" (dict "feature.node.kubernetes.io/amd-gpu" "true") -}}
  {{- end -}}
  {{- $_ := set .Values "daemonSet" (set $daemonSet "gpuTaint" "amd.com/gpu") -}}
{{- end -}}
{{- end -}}
