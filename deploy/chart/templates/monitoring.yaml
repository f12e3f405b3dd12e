{{- if .Values.monitoring.enabled }}
{{- $name := include "bioevents.name" . }}
{{- $jobs := print .Release.Namespace "/" $name "-" }}
{{- $labels := merge (include "bioevents.labels" . | fromYaml) .Values.monitoring.labels }}
{{- $rules := .Files.Get "files/rules.yml" | replace `job="bioevents-` (print `job="` $jobs) | fromYaml -}}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "bioevents.labels" . | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      relabelings:
        - sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]
          targetLabel: job
          replacement: {{ print $jobs "$1" | quote }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  groups:
    {{- range $rules.groups }}
    {{- if dig "enabled" true (get $.Values .name) }}
    {{- list . | toYaml | nindent 4 }}
    {{- end }}
    {{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  labels:
    {{- include "bioevents.labels" . | nindent 4 }}
    grafana_dashboard: "1"
data:
  bioevents.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
