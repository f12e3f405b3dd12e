{{- if .Values.serve.enabled }}
{{- $part := list . "serve" -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "bioevents.metadata" $part | nindent 2 }}
spec:
  # An index has one writer.
  replicas: 1
  strategy: {type: Recreate}
  selector: {{- include "bioevents.selector" $part | nindent 4 }}
  template: {{- include "bioevents.pod" $part | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "bioevents.metadata" $part | nindent 2 }}
spec:
  selector: {{- include "bioevents.partLabels" $part | nindent 4 }}
  ports:
    - {name: page, port: 8080, targetPort: page}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "bioevents.metadata" $part | nindent 2 }}
data:
  alerts.yaml: {{ toYaml .Values.serve.alerts | quote }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "bioevents.metadata" $part | nindent 2 }}
  annotations:
    # The index holds alerts, and events that the topic has dropped since.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.serve.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ quote .Values.serve.storage }}}
{{- end }}
