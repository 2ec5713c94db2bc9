{{- include "labelgraft.forEachProxy" (list . "labelgraft.rbac") -}}

{{- define "labelgraft.rbac" -}}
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
  {{- $config := include "labelgraft.config" . | fromYaml }}
  {{- if include "labelgraft.readsClaims" $config }}
  - apiGroups: [resource.k8s.io]
    resources: [resourceslices]
    verbs: [list, watch]
  {{- /* A proxy on one node reads its own pods' claims by name, and so does `explain` in any proxy's pod. */}}
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims]
    verbs: [get{{ if not $config.kubernetes.node }}, list, watch{{ end }}]
  {{- end }}
  {{- if include "labelgraft.hasLedger" $config }}
  - apiGroups: [scheduling.run.ai]
    resources: [bindrequests]
    verbs: [get{{ if not ($config.kubernetes).node }}, list, watch{{ end }}]
  {{- end }}
  {{- if include "labelgraft.readsJobs" $config }}
  {{- if include "labelgraft.readsClaims" $config }}
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaimtemplates]
    verbs: [list, watch]
  {{- end }}
  - apiGroups: [batch, batch.volcano.sh]
    resources: [jobs]
    verbs: [list, watch]
  - apiGroups: [jobset.x-k8s.io]
    resources: [jobsets]
    verbs: [list, watch]
  - apiGroups: [kubeflow.org]
    resources: [pytorchjobs, tfjobs, xgboostjobs, paddlejobs, jaxjobs, mpijobs]
    verbs: [list, watch]
  - apiGroups: [trainer.kubeflow.org]
    resources: [trainjobs]
    verbs: [list, watch]
  - apiGroups: [ray.io]
    resources: [rayjobs]
    verbs: [list, watch]
  - apiGroups: [scheduling.volcano.sh]
    resources: [queues]
    verbs: [list, watch]
  - apiGroups: [kueue.x-k8s.io]
    resources: [clusterqueues, cohorts, localqueues, workloads]
    verbs: [list, watch]
  {{- end }}
  {{- if include "labelgraft.readsPodGroups" $config }}
  - apiGroups: [scheduling.volcano.sh]
    resources: [podgroups]
    verbs: [get{{ if not $config.kubernetes.node }}, list, watch{{ end }}]
  {{- end }}
  {{- if include "labelgraft.readsOwners" $config }}
  {{- range $group, $resources := .Files.Get "files/owners.yaml" | fromYaml }}
  - apiGroups: [{{ $group }}]
    resources: {{ toJson $resources }}
    verbs: [get{{ if not ($config.kubernetes).node }}, list, watch{{ end }}]
  {{- end }}
  {{- end }}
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
{{- end }}
