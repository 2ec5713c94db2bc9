{{- include "labelgraft.forEachProxy" (list . "labelgraft.configCheck") -}}
{{- include "labelgraft.forEachProxy" (list . "labelgraft.proxyTest") -}}
{{- include "labelgraft.forViews" (list . "labelgraft.storeTest") -}}

{{/* The start of a pod that Helm runs to its end. Takes the scope, the end of the pod's name, and the hook. */}}
{{- define "labelgraft.hookPod" -}}
{{- $scope := first . -}}
{{- /* No workload, monitor or policy may select it, and a mesh's sidecar would keep it from ending. */ -}}
{{- $labels := include "labelgraft.labelsWith" (list $scope $scope.Values.podLabels) | fromYaml -}}
{{- $_ := set $labels "app.kubernetes.io/name" "labelgraft-hook" -}}
{{- $_ := set $labels "sidecar.istio.io/inject" "false" -}}
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "labelgraft.name" $scope }}-{{ index . 1 }}
  namespace: {{ $scope.Release.Namespace | quote }}
  labels:
    {{- toYaml $labels | nindent 4 }}
  annotations:
    linkerd.io/inject: disabled
    helm.sh/hook: {{ last . }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    {{- /* The test of the store passes with warnings, which must be seen. */}}
    helm.sh/hook-output-log-policy: {{ ternary "hook-succeeded,hook-failed" "hook-failed" (eq $scope.Values.mode "views") }}
{{- end -}}

{{/*
A workload's values as they are for a hook's pod. A toleration of every taint would let the scheduler put
the pod on a dead node, where Helm would wait for it in vain. So that one gives way to the taint of GPU nodes.
*/}}
{{- define "labelgraft.hookWorkload" -}}
{{- $tolerations := list -}}
{{- range .tolerations -}}
  {{- $tolerations = append $tolerations (ternary (dict "key" ($.gpuTaint | default "nvidia.com/gpu") "operator" "Exists") . (empty .key)) -}}
{{- end -}}
{{- set (deepCopy .) "tolerations" (uniq $tolerations) | toYaml -}}
{{- end -}}

{{/* Fails an upgrade, before it changes anything, if the new image refuses the new config. */}}
{{- define "labelgraft.configCheck" -}}
{{- /* Mode sidecar needs no image, and may have none. */ -}}
{{- if and (ne (toString (.Values.configCheck).enabled) "false") .Values.image.repository -}}
{{- $workload := pick .Values.deployment "nodeSelector" "affinity" -}}
{{- $_ := set $workload "resources" .Values.daemonSet.resources -}}
{{- $_ := set $workload "tolerations" (concat (.Values.deployment.tolerations | default list) (.Values.daemonSet.tolerations | default list)) -}}
{{- $workload = include "labelgraft.hookWorkload" $workload | fromYaml -}}
{{ include "labelgraft.hookPod" (list . "check" "pre-upgrade") }}
    {{- /* The ConfigMap still holds the old config, so the pod brings the new one. */}}
    labelgraft/config: {{ include "labelgraft.config" . | toJson }}
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  {{- if not .Values.serviceAccount.create }}
  serviceAccountName: {{ include "labelgraft.serviceAccount" . }}
  {{- end }}
  {{- include "labelgraft.placement" (list . $workload) | nindent 2 }}
  containers:
    - name: check
      {{- include "labelgraft.container" (list . $workload) | nindent 6 }}
      args: [check, --config=/etc/labelgraft/config.yaml]
      volumeMounts:
        - {name: config, mountPath: /etc/labelgraft, readOnly: true}
  volumes:
    - name: config
      downwardAPI:
        items:
          - path: config.yaml
            fieldRef: {fieldPath: "metadata.annotations['labelgraft/config']"}
{{- end -}}
{{- end -}}

{{/* Reads the cluster and scrapes the exporters once, with a proxy's config, account and placement. */}}
{{- define "labelgraft.proxyTest" -}}
{{- if ne .Values.mode "sidecar" -}}
{{- $workload := ternary .Values.daemonSet .Values.deployment (eq .Values.mode "gpu-operator") | include "labelgraft.hookWorkload" | fromYaml -}}
{{ include "labelgraft.hookPod" (list . "test" "test") }}
spec:
  restartPolicy: Never
  serviceAccountName: {{ include "labelgraft.serviceAccount" . }}
  automountServiceAccountToken: true
  {{- include "labelgraft.placement" (list . $workload) | nindent 2 }}
  containers:
    {{- range $index, $upstream := (include "labelgraft.config" . | fromYaml).upstreams | keys | sortAlpha }}
    - name: upstream-{{ $index }}
      {{- include "labelgraft.container" (list $ $workload) | nindent 6 }}
      args: [cardinality, --config=/etc/labelgraft/config.yaml, {{ printf "--upstream=%s" $upstream | quote }}]
      {{- include "labelgraft.mounts" $ | nindent 6 }}
    {{- end }}
  {{- include "labelgraft.volumes" (list . "configMap") | nindent 2 }}
{{- end -}}
{{- end -}}

{{/* Asks the store for the ledger's series, as the views do, and says what would spoil a bill. */}}
{{- define "labelgraft.storeTest" -}}
{{ include "labelgraft.hookPod" (list . "test" "test") }}
spec:
  # After an install, the store needs a while to find the proxies and to scrape them.
  restartPolicy: OnFailure
  activeDeadlineSeconds: 200
  serviceAccountName: {{ include "labelgraft.serviceAccount" . }}
  automountServiceAccountToken: {{ .Values.views.mountToken | default false }}
  {{- include "labelgraft.placement" (list . .Values.views) | nindent 2 }}
  containers:
    - name: test
      {{- include "labelgraft.container" (list . .Values.views) | nindent 6 }}
      args:
        - doctor
        {{- include "labelgraft.storeFlags" . | nindent 8 }}
      {{- include "labelgraft.mounts" . | nindent 6 }}
  {{- include "labelgraft.volumes" (list . "secret") | nindent 2 }}
{{- end -}}
