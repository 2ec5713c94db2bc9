{{- range list "views" "serviceAccountObject" "webSecret" "networkPolicy" -}}
  {{- include "labelgraft.forViews" (list $ (printf "labelgraft.%s" .)) -}}
{{- end -}}

{{/* The flags that say where the stored series are, and how their hours are priced. */}}
{{- define "labelgraft.storeFlags" -}}
- {{ printf "--prometheus=%s" .Values.views.prometheusUrl | quote }}
{{- if .Values.views.httpConfig }}
- --http-config=/etc/labelgraft/http.yml
{{- end }}
{{- if or .Values.views.prices .Values.views.pricesConfigMap }}
- --prices=/etc/labelgraft/prices.yaml
{{- end }}
{{- with .Values.views.timezone }}
- {{ printf "--timezone=%s" . | quote }}
{{- end }}
{{- end -}}

{{/* Not empty where no other pod may read the views, and no login or password decides that. */}}
{{- define "labelgraft.viewsAreClosed" -}}
{{- $views := .Values.views -}}
{{- if not (or $views.open ($views.login).userHeader .Values.web.basicAuthUsers .Values.web.clientCaSecret) -}}true{{- end -}}
{{- end -}}

{{/* The ports of views.extraContainers, as a list under `ports`. */}}
{{- define "labelgraft.extraPorts" -}}
{{- $ports := list -}}
{{- range .Values.views.extraContainers -}}
  {{- range .ports -}}
    {{- $name := .name | default (printf "port-%d" (int .containerPort)) -}}
    {{- $ports = append $ports (dict "name" $name "port" (int .containerPort) "protocol" (.protocol | default "TCP")) -}}
  {{- end -}}
{{- end -}}
{{- dict "ports" $ports | toYaml -}}
{{- end -}}

{{- define "labelgraft.viewsChecks" -}}
{{- $login := .Values.views.login | default dict -}}
{{- if and (not $login.userHeader) (or $login.groupsHeader $login.adminGroups $login.trustedProxies) -}}
  {{- fail "the values under views.login need views.login.userHeader" -}}
{{- end -}}
{{- $views := .Values.views -}}
{{- if and $views.prices $views.pricesConfigMap -}}
  {{- fail "set views.prices or views.pricesConfigMap, not both" -}}
{{- end -}}
{{- $card := $views.prices | default dict -}}
{{- if kindIs "string" $card -}}
  {{- $card = fromYaml $card -}}
{{- end -}}
{{- $hasRates := or $views.pricesConfigMap (omit $card "currency" "budgets") -}}
{{- if and $hasRates .Values.rules.enabled (or .Values.rules.prices .Values.rules.rates .Values.rules.examplePrices) -}}
  {{- fail "the views have prices of their own, so the dashboards would show other costs: remove rules.prices, rules.rates and rules.examplePrices. To keep those, give the views only a currency and budgets, in views.prices" -}}
{{- end -}}
{{- if and $login.adminGroups (not $login.groupsHeader) -}}
  {{- fail "views.login.adminGroups needs views.login.groupsHeader" -}}
{{- end -}}
{{- if and (.Values.views.ingress).enabled (not (include "labelgraft.extraPorts" . | fromYaml).ports) -}}
  {{- if or (include "labelgraft.viewsAreClosed" .) (and $login.userHeader (not $login.trustedProxies)) -}}
    {{- fail "the views would refuse views.ingress: add a login proxy with a port to views.extraContainers, name the ingress controller in views.login.trustedProxies, or set views.open" -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{- define "labelgraft.views" -}}
{{- include "labelgraft.viewsChecks" . -}}
{{- $views := .Values.views -}}
{{- $prices := ternary $views.prices (toYaml $views.prices) (kindIs "string" $views.prices) -}}
{{- $extraPorts := (include "labelgraft.extraPorts" . | fromYaml).ports -}}
{{- $httpConfig := $views.httpConfig | default dict | toYaml -}}
{{- $scheme := ternary "HTTP" "HTTPS" (empty .Values.web.tlsSecret) -}}
{{- /* The views read these once, so a change must restart them. */ -}}
{{- $restarts := dict "labelgraft/http-config" (sha256sum $httpConfig) "labelgraft/basic-auth" (ternary "off" "on" (empty .Values.web.basicAuthUsers)) -}}
{{- if $views.prices -}}
  {{- /* They would read a new file too, but only a restart makes a bad one fail the upgrade. */ -}}
  {{- $_ := set $restarts "labelgraft/prices" (sha256sum $prices) -}}
{{- end -}}
apiVersion: v1
kind: Secret
metadata:
  {{- include "labelgraft.metadata" . | nindent 2 }}
data:
  http.yml: {{ b64enc $httpConfig }}
  {{- if $views.prices }}
  prices.yaml: {{ b64enc $prices }}
  {{- end }}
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
    {{- range $extraPorts }}
    - {name: {{ ternary (printf "extra-%s" .name) .name (eq .name (lower $scheme)) }}, port: {{ .port }}, protocol: {{ .protocol }}}
    {{- end }}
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
            {{- if include "labelgraft.viewsAreClosed" . }}
            - --loopback-only
            {{- end }}
            {{- with ($views.login).userHeader }}
            - {{ printf "--user-header=%s" . | quote }}
            {{- end }}
            {{- with ($views.login).groupsHeader }}
            - {{ printf "--groups-header=%s" . | quote }}
            {{- end }}
            {{- range ($views.login).adminGroups }}
            {{- /* The kubelet would take $(NAME) for a variable. */}}
            - {{ printf "--admin-group=%s" (replace "$" "$$" .) | quote }}
            {{- end }}
            {{- range ($views.login).trustedProxies }}
            - {{ printf "--trusted-proxy=%s" . | quote }}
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
        {{- with $views.extraContainers }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- include "labelgraft.volumes" (list . "secret") | nindent 6 }}
{{- if ($views.ingress).enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "labelgraft.metadata" . | nindent 2 }}
  {{- with $views.ingress.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with $views.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with $views.ingress.tlsSecret }}
  tls:
    - hosts: [{{ quote $views.ingress.host }}]
      secretName: {{ quote . }}
  {{- end }}
  rules:
    - host: {{ required "views.ingress.host is required" $views.ingress.host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "labelgraft.name" . }}
                port:
                  number: {{ (first (append $extraPorts .Values.listen)).port }}
{{- end }}
{{- end }}
