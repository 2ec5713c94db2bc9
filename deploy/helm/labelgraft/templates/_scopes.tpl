{{/*
A release has up to four parts: a proxy on each node of either vendor, a central proxy, and the views. A part's
templates get a scope like the chart's own, in which .Values.mode is that part's mode and .Suffix sets
its names apart.

`helm upgrade --reuse-values` leaves out the defaults of values that the installed chart lacked, so a template
must work without them.
*/}}

{{- define "labelgraft.isEnabled" -}}
{{- if ne (toString .Values.enabled) "false" -}}true{{- end -}}
{{- end -}}

{{/* Renders a template for each proxy of the release. Takes the chart's scope and the template's name. */}}
{{- define "labelgraft.forEachProxy" -}}
{{- $root := first . -}}
{{- $template := last . -}}
{{- $isComplete := eq $root.Values.mode "complete" -}}
{{- if and $isComplete $root.Values.configFile -}}
  {{- fail "mode complete runs two proxies, and one configFile cannot serve both: use config, or one release for each" -}}
{{- end -}}
{{- if include "labelgraft.isEnabled" $root -}}
  {{- $vendors := include "labelgraft.vendors" $root | fromJsonArray -}}
  {{- $proxies := list -}}
  {{- range $mode := ternary (list "gpu-operator" "kube-state-metrics") (list $root.Values.mode) $isComplete -}}
    {{- range $vendor := ternary $vendors (list "") (eq $mode "gpu-operator") -}}
      {{- $proxies = append $proxies (dict "mode" $mode "vendor" $vendor) -}}
    {{- end -}}
  {{- end -}}
  {{- range $proxy := $proxies -}}
    {{- $scope := dict "Release" $root.Release "Chart" $root.Chart "Files" $root.Files "Vendor" $proxy.vendor -}}
    {{- $_ := set $scope "Values" (set (deepCopy (omit $root.Values "mode")) "mode" $proxy.mode) -}}
    {{- if $isComplete -}}
      {{- include "labelgraft.narrowToProxy" $scope -}}
    {{- end -}}
    {{- if and $proxy.vendor (has "amd" $vendors) -}}
      {{- include "labelgraft.narrowToVendor" $scope -}}
    {{- end -}}
    {{- include "labelgraft.checks" $scope -}}
    {{- with include $template $scope | trim -}}
      {{- printf "\n---\n%s\n" . -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* In mode complete, takes out of a proxy's scope the part of the shared config that is the other proxy's. */}}
{{- define "labelgraft.narrowToProxy" -}}
{{- $isCentral := eq .Values.mode "kube-state-metrics" -}}
{{- $config := .Values.config | default dict -}}
{{- $defaults := (.Files.Get "files/views.yaml" | fromYaml).upstreams -}}
{{- range $name, $upstream := $config.upstreams -}}
  {{- $kind := ($upstream).kind | default (dig $name "kind" "" $defaults) -}}
  {{- if ne $isCentral (eq (toString $kind) "kube-state-metrics") -}}
    {{- $_ := unset $config.upstreams $name -}}
  {{- end -}}
{{- end -}}
{{- if $isCentral -}}
  {{- $_ := set . "Suffix" "-ksm" -}}
  {{- $_ := unset ($config.kubernetes | default dict) "node" -}}
{{- end -}}
{{- end -}}

{{/* Renders a template for the views, if the release has them. Takes the same as labelgraft.forEachProxy. */}}
{{- define "labelgraft.forViews" -}}
{{- $root := first . -}}
{{- if and (include "labelgraft.isEnabled" $root) ($root.Values.views).prometheusUrl -}}
  {{- $values := set (deepCopy (omit $root.Values "mode")) "mode" "views" -}}
  {{- $_ := set $values "listen" (dict "host" $root.Values.listen.host "port" 9402) -}}
  {{- /* The views read nothing from the API server, so they never share the proxy's account. */ -}}
  {{- $_ := set $values "serviceAccount" (dict "create" true) -}}
  {{- $scope := dict "Release" $root.Release "Chart" $root.Chart "Values" $values "Suffix" "-views" -}}
  {{- with include (last .) $scope | trim -}}
    {{- printf "\n---\n%s\n" . -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* Not empty for a central proxy with several pods. */}}
{{- define "labelgraft.isReplicated" -}}
{{- if and (eq .Values.mode "kube-state-metrics") (gt (int .Values.deployment.replicas) 1) -}}true{{- end -}}
{{- end -}}
