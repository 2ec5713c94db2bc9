{{- if eq .Values.mode "kube-state-metrics" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "labelgraft.metadata" . | nindent 2 }}
spec:
  # One pod at a time: a second would serve every series and every sum again.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      {{- include "labelgraft.selector" . | nindent 6 }}
  template:
    {{- include "labelgraft.pod" (list . .Values.deployment) | nindent 4 }}
{{- end }}
