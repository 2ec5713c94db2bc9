{{- define "labelgraft.name" -}}
{{- $name := ternary .Release.Name (printf "%s-labelgraft" .Release.Name) (contains "labelgraft" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "labelgraft.serviceAccount" -}}
{{- .Values.serviceAccount.name | default (include "labelgraft.name" .) -}}
{{- end -}}

{{/* NVIDIA's chart owns the app.kubernetes.io labels of the pod that a sidecar is in. */}}
{{- define "labelgraft.selector" -}}
{{- if eq .Values.mode "sidecar" -}}
labelgraft: sidecar
{{- else -}}
app.kubernetes.io/name: labelgraft
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}
{{- end -}}

{{- define "labelgraft.labels" -}}
app.kubernetes.io/name: labelgraft
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/component: {{ .Values.mode }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end -}}

{{/* Takes the chart's scope and the user's labels, which cannot replace the chart's. */}}
{{- define "labelgraft.labelsWith" -}}
{{- merge (include "labelgraft.labels" (first .) | fromYaml) (last . | default dict) | toYaml -}}
{{- end -}}

{{- define "labelgraft.metadata" -}}
name: {{ include "labelgraft.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "labelgraft.labels" . | nindent 2 }}
{{- end -}}
