{{- define "labelgraft.image" -}}
{{- $image := .Values.image -}}
{{- required "image.repository is required: build and push the image from deploy/Dockerfile" $image.repository -}}
{{- with $image.digest }}@{{ . }}{{ else }}:{{ $image.tag | default $.Chart.AppVersion }}{{ end -}}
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
metadata:
  labels:
    {{- merge (include "labelgraft.selector" . | fromYaml) (dict "app.kubernetes.io/component" .Values.mode) (.Values.podLabels | default dict) | toYaml | nindent 4 }}
  {{- with $annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  serviceAccountName: {{ include "labelgraft.serviceAccount" . }}
  automountServiceAccountToken: true
  enableServiceLinks: false
  {{- $optional := merge (pick $workload "nodeSelector" "tolerations" "affinity") (pick .Values "imagePullSecrets" "priorityClassName") (dict "securityContext" .Values.podSecurityContext) }}
  {{- range $key, $value := $optional }}
  {{- if $value }}
  {{- dict $key $value | toYaml | nindent 2 }}
  {{- end }}
  {{- end }}
  containers:
    - name: labelgraft
      image: {{ include "labelgraft.image" . | quote }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      args:
        - serve
        - --config=/etc/labelgraft/config.yaml
        - --listen={{ .Values.listen.host }}:{{ .Values.listen.port }}
        - --log-format={{ .Values.logFormat }}
      env:
        - name: NODE_NAME
          valueFrom:
            fieldRef: {fieldPath: spec.nodeName}
        {{- with .Values.extraEnv }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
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
      resources:
        {{- $workload.resources | default dict | toYaml | nindent 8 }}
      securityContext:
        {{- .Values.securityContext | default dict | toYaml | nindent 8 }}
      terminationMessagePolicy: FallbackToLogsOnError
      volumeMounts:
        # The whole folder: the kubelet never updates a subPath mount.
        - {name: config, mountPath: /etc/labelgraft, readOnly: true}
        {{- with .Values.extraVolumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  volumes:
    - name: config
      projected:
        sources:
          - configMap: {name: {{ include "labelgraft.name" . }}}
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
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end -}}
{{- end -}}
