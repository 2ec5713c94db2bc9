{{- if and (include "labelgraft.isEnabled" .) .Values.rules.enabled -}}
{{- $record := "model:labelgraft_price:per_gpu_hour" -}}
{{- $prices := list -}}
{{- range $model, $amount := .Values.rules.prices -}}
  {{- $prices = append $prices (dict "record" $record "expr" (printf "vector(%v)" $amount) "labels" (dict "modelName" $model)) -}}
{{- end -}}
{{- range $rate := .Values.rules.rates -}}
  {{- $where := $rate.where | default dict -}}
  {{- range $prices -}}
    {{- if eq (toJson .labels) (toJson $where) -}}
      {{- fail (printf "rules.rates gives a second price for %s" (toJson $where)) -}}
    {{- end -}}
  {{- end -}}
  {{- $prices = append $prices (dict "record" $record "expr" (printf "vector(%v)" $rate.price) "labels" $where) -}}
{{- end -}}
{{- $groups := list -}}
{{- $priceGroup := first (.Files.Get "files/example-prices.yaml" | fromYaml).groups -}}
{{- if $prices -}}
  {{- /* Mimir takes at most 20 rules in a group. */ -}}
  {{- range $index, $rules := chunk 20 $prices -}}
    {{- $name := ternary $priceGroup.name (printf "%s-%d" $priceGroup.name (add1 $index)) (eq $index 0) -}}
    {{- $groups = append $groups (dict "name" $name "interval" $priceGroup.interval "rules" $rules) -}}
  {{- end -}}
{{- else if .Values.rules.examplePrices -}}
  {{- $groups = list $priceGroup -}}
{{- end -}}

{{- $shipped := list -}}
{{- range $path, $_ := .Files.Glob "files/rules/*.yaml" -}}
  {{- $shipped = concat $shipped (($.Files.Get $path | fromYaml).groups | required (printf "%s has no groups" $path)) -}}
{{- end -}}
{{- include "labelgraft.addViewLabelsToRules" (list . $shipped) -}}

{{- $changes := .Values.rules.alerts | default dict -}}
{{- $alerts := list -}}
{{- range $group := $shipped -}}
  {{- $rules := list -}}
  {{- range $rule := $group.rules -}}
    {{- $change := dict -}}
    {{- with $rule.alert -}}
      {{- $alerts = append $alerts . -}}
      {{- $change = get $changes . | default dict -}}
    {{- end -}}
    {{- if ne (toString $change.enabled) "false" -}}
      {{- $rules = append $rules (mergeOverwrite $rule (omit $change "enabled")) -}}
    {{- end -}}
  {{- end -}}
  {{- if $rules -}}
    {{- $groups = append $groups (set $group "rules" $rules) -}}
  {{- end -}}
{{- end -}}

{{- range $name, $_ := $changes -}}
  {{- if not (has $name $alerts) -}}
    {{- fail (printf "rules.alerts names %s, which is none of the alerts: %s" $name (join ", " (uniq $alerts))) -}}
  {{- end -}}
{{- end -}}

{{- $kind := .Values.rules.kind | default "PrometheusRule" -}}
apiVersion: {{ include "labelgraft.operatorApi" $kind }}
kind: {{ $kind }}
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
