# Posts each person's week to a chat's webhook, on Monday morning. docs/month-end.md says what to set.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: labelgraft-digest
  namespace: labelgraft
spec:
  schedule: "0 8 * * 1"
  timeZone: Europe/Berlin
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # A second try would post the first messages again.
      backoffLimit: 0
      activeDeadlineSeconds: 3600
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            seccompProfile: {type: RuntimeDefault}
          initContainers:
            # It fails if the week may be short, and then nothing is posted.
            - name: write
              image: your-registry/labelgraft:your-tag
              args:
                - statement
                - --prometheus=http://prometheus-operated.monitoring:9090
                - --last=7d
                - --by=user
                - --timezone=Europe/Berlin
                - --prices=/prices/prices.yaml
                - --output=markdown
                - --out=/digest
              volumeMounts:
                - {name: digest, mountPath: /digest}
                - {name: prices, mountPath: /prices, readOnly: true}
              securityContext: &restricted
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
          containers:
            - name: post
              # Any image with a shell and curl 8.3 or later.
              image: curlimages/curl:8.11.1
              workingDir: /digest
              command:
                - sh
                - -ec
                - |
                  for file in *.md; do
                    [ "$file" != index.md ] || continue
                    curl --silent --show-error --fail --retry 5 --variable "text@$file" \
                      --expand-json '{"text": "{{text:json}}"}' "$WEBHOOK_URL"
                  done
              env:
                - name: WEBHOOK_URL
                  valueFrom: {secretKeyRef: {name: labelgraft-digest, key: url}}
              volumeMounts:
                - {name: digest, mountPath: /digest, readOnly: true}
              securityContext: *restricted
          volumes:
            - {name: digest, emptyDir: {}}
            - {name: prices, configMap: {name: labelgraft-prices}}
