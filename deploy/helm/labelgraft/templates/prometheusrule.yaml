{{- if .Values.rules.enabled -}}
{{- $record := "model:labelgraft_price:per_gpu_hour" -}}
{{- $prices := list -}}
{{- range $model, $amount := .Values.rules.prices -}}
  {{- $prices = append $prices (dict "record" $record "expr" (printf "vector(%v)" $amount) "labels" (dict "modelName" $model)) -}}
{{- end -}}

{{- $groups := list -}}
{{- range $path, $_ := .Files.Glob "files/rules/*.yaml" -}}
  {{- range $group := ($.Files.Get $path | fromYaml).groups | required (printf "%s has no groups" $path) -}}
    {{- if and $prices (eq (first $group.rules).record $record) -}}
      {{- $_ := set $group "rules" $prices -}}
    {{- end -}}
    {{- $groups = append $groups $group -}}
  {{- end -}}
{{- end -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- /* Not named after the release, so that Helm refuses a second copy. */}}
  name: labelgraft
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "labelgraft.labelsWith" (list . .Values.rules.labels) | nindent 4 }}
spec:
  groups:
    {{- toYaml $groups | nindent 4 }}
{{- end }}
