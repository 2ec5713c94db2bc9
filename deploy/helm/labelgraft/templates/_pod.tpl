{{- define "labelgraft.image" -}}
{{- $image := .Values.image -}}
{{- if regexMatch "[:@][^/]*$" ($image.repository | default "") -}}
  {{- fail (printf "image.repository is %s: move its tag or digest to image.tag or image.digest" $image.repository) -}}
{{- end -}}
{{- required "image.repository is required: build and push the image from deploy/Dockerfile" $image.repository -}}
{{- with $image.digest }}@{{ . }}{{ else }}:{{ $image.tag | default $.Chart.AppVersion }}{{ end -}}
{{- end -}}

{{/* The host part of --listen. An IPv6 address needs brackets there. */}}
{{- define "labelgraft.listenHost" -}}
{{- $host := .Values.listen.host | trimAll "[]" -}}
{{- ternary (printf "[%s]" $host) $host (contains ":" $host) -}}
{{- end -}}

{{/* Where and as whom a pod runs. Takes the chart's scope, and the values under daemonSet, deployment or views. */}}
{{- define "labelgraft.placement" -}}
{{- $values := (first .).Values -}}
{{- $workload := last . -}}
{{- $fields := merge (pick $workload "nodeSelector" "tolerations" "affinity") (pick $values "imagePullSecrets" "priorityClassName") -}}
{{- $_ := set $fields "securityContext" $values.podSecurityContext -}}
{{- if kindIs "map" $workload.nodeSelectorOverride -}}
  {{- $_ := set $fields "nodeSelector" $workload.nodeSelectorOverride -}}
{{- end -}}
enableServiceLinks: false
{{- range $key, $value := $fields }}
{{- if $value }}
{{ dict $key $value | toYaml }}
{{- end }}
{{- end }}
{{- end -}}

{{/* What all our containers have. Takes the same as labelgraft.placement. */}}
{{- define "labelgraft.container" -}}
{{- $workload := last . -}}
{{- with first . -}}
image: {{ include "labelgraft.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
env:
  - name: NODE_NAME
    valueFrom:
      fieldRef: {fieldPath: spec.nodeName}
  {{- with .Values.extraEnv }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
resources:
  {{- $workload.resources | default dict | toYaml | nindent 2 }}
securityContext:
  {{- .Values.securityContext | default dict | toYaml | nindent 2 }}
terminationMessagePolicy: FallbackToLogsOnError
{{- end -}}
{{- end -}}

{{- define "labelgraft.mounts" -}}
volumeMounts:
  # The whole folder: the kubelet never updates a subPath mount.
  - {name: config, mountPath: /etc/labelgraft, readOnly: true}
  {{- with .Values.extraVolumeMounts }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end -}}

{{/* Takes the chart's scope, and "configMap" or "secret": the kind of object that holds the pod's own file. */}}
{{- define "labelgraft.volumes" -}}
{{- $source := last . -}}
{{- with first . -}}
volumes:
  - name: config
    projected:
      sources:
        - {{ $source }}: {name: {{ include "labelgraft.name" . }}}
        {{- if and (eq .Values.mode "views") (.Values.views).pricesConfigMap }}
        - configMap:
            name: {{ quote .Values.views.pricesConfigMap }}
            items:
              - {key: prices.yaml, path: prices.yaml}
        {{- end }}
        {{- if include "labelgraft.hasWebConfig" . }}
        - secret: {name: {{ include "labelgraft.name" . }}-web}
        {{- end }}
        {{- with .Values.web.tlsSecret }}
        - secret:
            name: {{ quote . }}
            items:
              - {key: tls.crt, path: tls.crt}
              - {key: tls.key, path: tls.key}
        {{- end }}
        {{- with .Values.web.clientCaSecret }}
        - secret:
            name: {{ quote . }}
            items:
              - {key: ca.crt, path: client-ca.crt}
        {{- end }}
  {{- with .Values.extraVolumes }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end -}}
{{- end -}}

{{/* The pod template. Takes the chart's scope, and the values under daemonSet or deployment. */}}
{{- define "labelgraft.pod" -}}
{{- $workload := last . -}}
{{- with first . -}}
{{- $scheme := ternary "HTTP" "HTTPS" (empty .Values.web.tlsSecret) -}}
{{- $annotations := deepCopy (.Values.podAnnotations | default dict) -}}
{{- /* The proxy reloads its config. These two need a restart, and would change nothing else in the pod. */ -}}
{{- with ((include "labelgraft.config" . | fromYaml).limits).concurrent_scrapes -}}
  {{- $_ := set $annotations "labelgraft/concurrent-scrapes" (toString .) -}}
{{- end -}}
{{- if .Values.web.basicAuthUsers -}}
  {{- $_ := set $annotations "labelgraft/basic-auth" "on" -}}
{{- end -}}
{{- $labels := include "labelgraft.podLabels" . | fromYaml -}}
{{- if include "labelgraft.isReplicated" . -}}
  {{- /* deploy/scrape-configs.yaml reads this. */ -}}
  {{- $_ := set $labels "labelgraft/replicated" "true" -}}
{{- end -}}
metadata:
  labels:
    {{- toYaml $labels | nindent 4 }}
  {{- with $annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  serviceAccountName: {{ include "labelgraft.serviceAccount" . }}
  automountServiceAccountToken: true
  {{- include "labelgraft.placement" (list . $workload) | nindent 2 }}
  {{- if include "labelgraft.isReplicated" . }}
  topologySpreadConstraints:
    - topologyKey: kubernetes.io/hostname
      maxSkew: 1
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels:
          {{- include "labelgraft.podSelector" . | nindent 10 }}
  {{- end }}
  containers:
    - name: labelgraft
      {{- include "labelgraft.container" (list . $workload) | nindent 6 }}
      args:
        - serve
        - --config=/etc/labelgraft/config.yaml
        - --listen={{ include "labelgraft.listenHost" . }}:{{ .Values.listen.port }}
        - --log-format={{ .Values.logFormat }}
      ports:
        - {name: labelgraft, containerPort: {{ .Values.listen.port }}}
      # Up whatever the API server and the exporters do: a restart would only lose the cache.
      livenessProbe:
        httpGet: {path: /-/healthy, port: labelgraft, scheme: {{ $scheme }}}
        periodSeconds: 10
        timeoutSeconds: 5
      readinessProbe:
        httpGet: {path: /-/ready, port: labelgraft, scheme: {{ $scheme }}}
        periodSeconds: 5
        timeoutSeconds: 5
      {{- include "labelgraft.mounts" . | nindent 6 }}
  {{- include "labelgraft.volumes" (list . "configMap") | nindent 2 }}
{{- end -}}
{{- end -}}
