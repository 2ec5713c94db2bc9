{{- /* Helm renders this file before the ConfigMap, and it reads the config too. */ -}}
{{- include "labelgraft.checks" . -}}
{{- if .Values.rbac.create -}}
{{- /* These two have no namespace, and releases of one name may be in several. */ -}}
{{- $name := printf "%s:%s" .Release.Namespace (include "labelgraft.name" .) -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ quote $name }}
  labels:
    {{- include "labelgraft.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [pods, nodes{{ if include "labelgraft.readsNamespaces" . }}, namespaces{{ end }}]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ quote $name }}
  labels:
    {{- include "labelgraft.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ quote $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "labelgraft.serviceAccount" . }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
