{{- $part := list . "worker" -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "bioevents.metadata" $part | nindent 2 }}
spec:
  {{- if not .Values.worker.autoscaling.enabled }}
  replicas: {{ int .Values.worker.replicas }}
  {{- end }}
  {{- if .Values.worker.gpu }}
  # A new pod may need the card of the one that it replaces.
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  {{- end }}
  selector: {{- include "bioevents.selector" $part | nindent 4 }}
  template: {{- include "bioevents.pod" $part | nindent 4 }}
