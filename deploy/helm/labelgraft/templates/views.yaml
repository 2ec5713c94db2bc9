{{- range list "views" "serviceAccountObject" "webSecret" "networkPolicy" -}}
  {{- include "labelgraft.forViews" (list $ (printf "labelgraft.%s" .)) -}}
{{- end -}}

{{/* The flags that say where the stored series are. */}}
{{- define "labelgraft.storeFlags" -}}
- {{ printf "--prometheus=%s" .Values.views.prometheusUrl | quote }}
{{- if .Values.views.httpConfig }}
- --http-config=/etc/labelgraft/http.yml
{{- end }}
{{- end -}}

{{- define "labelgraft.views" -}}
{{- $views := .Values.views -}}
{{- $httpConfig := $views.httpConfig | default dict | toYaml -}}
{{- $scheme := ternary "HTTP" "HTTPS" (empty .Values.web.tlsSecret) -}}
{{- /* The views read these once, so a change must restart them. */ -}}
{{- $restarts := dict "labelgraft/http-config" (sha256sum $httpConfig) "labelgraft/basic-auth" (ternary "off" "on" (empty .Values.web.basicAuthUsers)) -}}
apiVersion: v1
kind: Secret
metadata:
  {{- include "labelgraft.metadata" . | nindent 2 }}
data:
  http.yml: {{ b64enc $httpConfig }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "labelgraft.metadata" . | nindent 2 }}
spec:
  ipFamilyPolicy: {{ ternary "PreferDualStack" "SingleStack" (empty .Values.listen.host) }}
  selector:
    {{- include "labelgraft.podSelector" . | nindent 4 }}
  ports:
    - {name: {{ lower $scheme }}, port: {{ .Values.listen.port }}, targetPort: views}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "labelgraft.metadata" . | nindent 2 }}
spec:
  replicas: 1
  selector:
    matchLabels:
      {{- include "labelgraft.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "labelgraft.podLabels" . | nindent 8 }}
      annotations:
        {{- merge $restarts (.Values.podAnnotations | default dict) | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ include "labelgraft.serviceAccount" . }}
      automountServiceAccountToken: {{ $views.mountToken | default false }}
      {{- include "labelgraft.placement" (list . $views) | nindent 6 }}
      containers:
        - name: views
          {{- include "labelgraft.container" (list . $views) | nindent 10 }}
          args:
            - views
            {{- include "labelgraft.storeFlags" . | nindent 12 }}
            - --listen={{ include "labelgraft.listenHost" . }}:{{ .Values.listen.port }}
            {{- with .Values.views.historyMemory }}
            - --history-memory={{ . }}
            {{- end }}
            - --log-format={{ .Values.logFormat }}
            {{- if include "labelgraft.hasWebConfig" . }}
            - --web-config-file=/etc/labelgraft/web.yml
            {{- end }}
          ports:
            - {name: views, containerPort: {{ .Values.listen.port }}}
          # Ready without the store too, so that a page can say what is wrong with it.
          {{- range list "livenessProbe" "readinessProbe" }}
          {{ . }}:
            httpGet: {path: /-/healthy, port: views, scheme: {{ $scheme }}}
            periodSeconds: 5
            timeoutSeconds: 5
          {{- end }}
          {{- include "labelgraft.mounts" . | nindent 10 }}
      {{- include "labelgraft.volumes" (list . "secret") | nindent 6 }}
{{- end }}
