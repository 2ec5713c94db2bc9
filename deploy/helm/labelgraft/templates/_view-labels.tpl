{{/* Given the context and a parsed config. Puts `views.labels` after the owner's in each rollup that has those, in place. */}}
{{- define "labelgraft.addViewLabelsToRollups" -}}
{{- $root := first . -}}
{{- $owner := ($root.Files.Get "files/view-labels.yaml" | fromYaml).owner -}}
{{- $added := rest (include "labelgraft.viewLabels" $root | splitList ", ") -}}
{{- range $upstream := (last .).upstreams -}}
  {{- range $rollup := $upstream.rollups -}}
    {{- $by := list -}}
    {{- range $label := $rollup.by -}}
      {{- $by = append $by $label -}}
      {{- if and (eq $label (last $owner)) (has (first $owner) $by) -}}
        {{- $by = concat $by $added -}}
      {{- end -}}
    {{- end -}}
    {{- $_ := set $rollup "by" $by -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* Given the context and the shipped rule groups. Fills in `views.labels` where files/view-labels.yaml says, in place. */}}
{{- define "labelgraft.addViewLabelsToRules" -}}
{{- $root := first . -}}
{{- $groups := last . -}}
{{- with $added := include "labelgraft.viewLabels" $root -}}
  {{- $rules := list -}}
  {{- range $group := $groups -}}
    {{- $rules = concat $rules $group.rules -}}
  {{- end -}}
  {{- range $template := ($root.Files.Get "files/view-labels.yaml" | fromYaml).rules -}}
    {{- $plain := replace ", $VIEW_LABELS" "" $template.expr -}}
    {{- $isFound := false -}}
    {{- range $rule := $rules -}}
      {{- if and (not $isFound) (eq $rule.expr $plain) -}}
        {{- $_ := set $rule "expr" (replace ", $VIEW_LABELS" $added $template.expr) -}}
        {{- $isFound = true -}}
      {{- end -}}
    {{- end -}}
    {{- if not $isFound -}}
      {{- fail (printf "views.labels needs files/rules as deploy/render writes them, but no rule there has the expression %s" $plain) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* Those of `views.labels` that are not the owner's, each once and after a comma. */}}
{{- define "labelgraft.viewLabels" -}}
{{- $owner := (.Files.Get "files/view-labels.yaml" | fromYaml).owner -}}
{{- range $label := (.Values.views).labels | default list | uniq -}}
  {{- if not (has $label $owner) -}}, {{ $label }}{{- end -}}
{{- end -}}
{{- end -}}
