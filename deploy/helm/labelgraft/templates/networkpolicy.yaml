{{- include "labelgraft.forEachProxy" (list . "labelgraft.networkPolicy") -}}

{{- define "labelgraft.networkPolicy" -}}
{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "labelgraft.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "labelgraft.podSelector" . | nindent 6 }}
  policyTypes: [Ingress{{ if .Values.networkPolicy.egress }}, Egress{{ end }}]
  ingress:
    - from:
        {{- toYaml .Values.networkPolicy.from | nindent 8 }}
      ports:
        - {protocol: TCP, port: {{ .Values.listen.port }}}
        {{- if eq .Values.mode "views" }}
        {{- range (include "labelgraft.extraPorts" . | fromYaml).ports }}
        - {protocol: {{ .protocol }}, port: {{ .port }}}
        {{- end }}
        {{- end }}
  {{- with .Values.networkPolicy.egress }}
  egress:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}
