{{/*
Lays the second map over the first, in place. The defaults are in files/ and not in values.yaml because
Helm's own merge deletes a null, and under `labels` the proxy needs to see it.
*/}}
{{- define "labelgraft.overlay" -}}
{{- $base := first . -}}
{{- range $key, $value := last . -}}
  {{- if kindIs "invalid" $value -}}
    {{- $_ := unset $base $key -}}
  {{- else if kindIs "map" $value -}}
    {{- if not (kindIs "map" (get $base $key)) -}}
      {{- $_ := set $base $key dict -}}
    {{- end -}}
    {{- if eq $key "labels" -}}
      {{- range $name, $rule := $value -}}
        {{- /* `false` stands for null, which Helm drops from a parent chart's values. */ -}}
        {{- $isOff := and (kindIs "bool" $rule) (not $rule) -}}
        {{- $isOff = or $isOff (kindIs "invalid" $rule) -}}
        {{- /* A rule that only the chart's defaults have is simply left out. */ -}}
        {{- if and $isOff (get (get $base $key) $name) (has $name (list "team" "user" "node_pool")) -}}
          {{- $_ := unset (get $base $key) $name -}}
        {{- else -}}
          {{- $_ := set (get $base $key) $name (ternary nil $rule $isOff) -}}
        {{- end -}}
      {{- end -}}
    {{- else -}}
      {{- include "labelgraft.overlay" (list (get $base $key) $value) -}}
    {{- end -}}
  {{- else -}}
    {{- $_ := set $base $key $value -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* The text of the proxy's config file. */}}
{{- define "labelgraft.config" -}}
{{- if .Values.configFile -}}
  {{- .Values.configFile | trimPrefix "\ufeff" | replace "\r\n" "\n" -}}
{{- else -}}
  {{- $config := .Files.Get "files/views.yaml" | fromYaml -}}
  {{- include "labelgraft.addViewLabelsToRollups" (list . $config) -}}
  {{- include "labelgraft.overlay" (list $config (.Files.Get (printf "files/modes/%s.yaml" .Values.mode) | fromYaml)) -}}
  {{- if eq (toString .Vendor) "amd" -}}
    {{- include "labelgraft.overlay" (list $config (.Files.Get "files/amd.yaml" | fromYaml)) -}}
  {{- end -}}
  {{- if include "labelgraft.hasWebConfig" . -}}
    {{- $_ := set $config "web_config_file" "web.yml" -}}
  {{- end -}}
  {{- /* An upstream has a url or a discover, so the user's one takes the place of the default's other. */ -}}
  {{- range $name, $upstream := (.Values.config).upstreams -}}
    {{- $default := get $config.upstreams $name | default dict -}}
    {{- if ($upstream).url -}}{{- $_ := unset $default "discover" -}}{{- end -}}
    {{- if ($upstream).discover -}}{{- $_ := unset $default "url" -}}{{- end -}}
  {{- end -}}
  {{- /* The default total would undercut a larger merge_bytes. Without one, the proxy derives it from that. */ -}}
  {{- if hasKey ((.Values.config).limits | default dict) "merge_bytes" -}}
    {{- $_ := unset $config.limits "total_scrape_bytes" -}}
  {{- end -}}
  {{- include "labelgraft.overlay" (list $config (.Values.config | default dict)) -}}
  {{- range $label := (.Values.views).labels -}}
    {{- $isCopied := regexMatch `^(pod|node|namespace)_(label|annotation)_` $label -}}
    {{- if not (or $isCopied (get $config.labels $label) (hasKey ($config.constant_labels | default dict) $label)) -}}
      {{- fail (printf "views.labels names %s, which has no rule under config.labels" $label) -}}
    {{- end -}}
  {{- end -}}
  {{- /* The kinds that this proxy has no use for go last, since the user's config can add or remove an upstream. */ -}}
  {{- range $kind, $test := dict "claims" "labelgraft.readsClaims" "jobs" "labelgraft.readsPodGroups" -}}
    {{- $watched := ($config.kubernetes).watch | default list | toStrings -}}
    {{- if and (has $kind $watched) (not (include $test $config)) -}}
      {{- include "labelgraft.overlay" (list $config.kubernetes (dict "watch" (without $watched $kind | default nil))) -}}
      {{- if not $config.kubernetes -}}{{- $_ := unset $config "kubernetes" -}}{{- end -}}
    {{- end -}}
  {{- end -}}
  {{- toYaml $config -}}
{{- end -}}
{{- end -}}

{{/* Given a parsed config. Not empty if the proxy will read claims, for a ledger or for jobs. */}}
{{- define "labelgraft.readsClaims" -}}
{{- if has "claims" ((.kubernetes).watch | default list | toStrings) -}}
  {{- include "labelgraft.hasLedger" . -}}
  {{- include "labelgraft.readsJobs" . -}}
{{- end -}}
{{- end -}}

{{/* Given a parsed config. Not empty if the proxy will read jobs: it is central, and serves kube-state-metrics. */}}
{{- define "labelgraft.readsJobs" -}}
{{- if and (has "jobs" ((.kubernetes).watch | default list | toStrings)) (not (.kubernetes).node) -}}
  {{- range $upstream := .upstreams -}}
    {{- if eq (toString ($upstream).kind) "kube-state-metrics" -}}true{{- end -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* Given a parsed config. Not empty if the proxy will read Volcano's PodGroups, for a ledger or for jobs. */}}
{{- define "labelgraft.readsPodGroups" -}}
{{- if has "jobs" ((.kubernetes).watch | default list | toStrings) -}}
  {{- include "labelgraft.hasLedger" . -}}
  {{- include "labelgraft.readsJobs" . -}}
{{- end -}}
{{- end -}}

{{/* Given a parsed config. Not empty if some upstream has a ledger. */}}
{{- define "labelgraft.hasLedger" -}}
{{- range $upstream := .upstreams -}}
  {{- if and (has (toString ($upstream).kind) (list "dcgm" "amd")) (ne (toString ($upstream).ledger) "false") -}}true{{- end -}}
{{- end -}}
{{- end -}}

{{- define "labelgraft.hasWebConfig" -}}
{{- if or .Values.web.tlsSecret .Values.web.basicAuthUsers -}}true{{- end -}}
{{- end -}}

{{/* Not empty if the proxy will watch namespaces: an allowlist, a rule or a rollup reads their metadata. */}}
{{- define "labelgraft.readsNamespaces" -}}
{{- $config := include "labelgraft.config" . | fromYaml -}}
{{- range $scope := append (values $config.upstreams) $config -}}
  {{- range $name := list "everywhere" "namespace_labels" "namespace_annotations" -}}
    {{- range $pattern := get ($scope.allow | default dict) $name | default list | toStrings -}}
      {{- if not (hasPrefix "!" $pattern) -}}true{{- end -}}
    {{- end -}}
  {{- end -}}
  {{- if regexMatch `"namespace\.(labels|annotations)\.` (list $scope.labels $scope.rollups | toJson) -}}true{{- end -}}
{{- end -}}
{{- end -}}

{{/* Given a parsed config. Not empty if a rule reads the controllers above pods. */}}
{{- define "labelgraft.readsOwners" -}}
{{- range $scope := append (values .upstreams) . -}}
  {{- if regexMatch `"owner\.(labels|annotations)\.` (toJson ($scope).labels) -}}true{{- end -}}
{{- end -}}
{{- end -}}
