{{- if .Values.follower.enabled }}
{{- $part := list . "follower" -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "bioevents.metadata" $part | nindent 2 }}
spec:
  # A second follower would repeat files.
  replicas: 1
  strategy: {type: Recreate}
  selector: {{- include "bioevents.selector" $part | nindent 4 }}
  template: {{- include "bioevents.pod" $part | nindent 4 }}
{{- end }}
