{{- if .Values.worker.autoscaling.enabled }}
{{- $part := list . "worker" }}
{{- $name := print (include "bioevents.name" .) "-worker" }}
{{- $kafka := .Values.kafka }}
{{- $scaling := .Values.worker.autoscaling }}
{{- $hasSecrets := or $kafka.caSecret $kafka.certSecret $kafka.loginSecret -}}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {{- include "bioevents.metadata" $part | nindent 2 }}
spec:
  scaleTargetRef: {name: {{ $name }}}
  minReplicaCount: {{ int $scaling.minReplicas }}
  maxReplicaCount: {{ int $scaling.maxReplicas }}
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: {{ join "," $kafka.brokers | quote }}
        consumerGroup: {{ quote .Values.worker.group }}
        topic: {{ quote $kafka.inputTopic }}
        lagThreshold: {{ int $scaling.lagThreshold | quote }}
        # As a new group of workers does.
        offsetResetPolicy: earliest
        # The oldest protocol that Kafka 4 supports. KEDA's default is older.
        version: 2.1.0
        {{- if or $kafka.tls $kafka.caSecret $kafka.certSecret }}
        tls: enable
        {{- end }}
        {{- with $kafka.sasl }}
        sasl: {{ get (dict "plain" "plaintext" "scram-sha-256" "scram_sha256" "scram-sha-512" "scram_sha512") . }}
        {{- end }}
      {{- if $hasSecrets }}
      authenticationRef: {name: {{ $name }}}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: {{- include "bioevents.metadata" $part | nindent 2 }}
spec:
  secretTargetRef:
    {{- with $kafka.caSecret }}
    - {parameter: ca, name: {{ quote . }}, key: ca.crt}
    {{- end }}
    {{- with $kafka.certSecret }}
    - {parameter: cert, name: {{ quote . }}, key: tls.crt}
    - {parameter: key, name: {{ quote . }}, key: tls.key}
    {{- end }}
    {{- with $kafka.loginSecret }}
    - {parameter: username, name: {{ quote . }}, key: username}
    - {parameter: password, name: {{ quote . }}, key: password}
    {{- end }}
{{- end }}
{{- end }}
