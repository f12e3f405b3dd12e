{{/* Each part's command line, before the args of its values. */}}
{{- define "bioevents.args.worker" -}}
- run
- {{ print "--group=" .Values.worker.group | quote }}
- {{ print "--output-topic=" .Values.kafka.outputTopic | quote }}
- --metrics-listen=:9464
{{- include "bioevents.cacheArgs" . }}
{{- end }}

{{- define "bioevents.args.replay" -}}
- replay
- {{ print "--name=" .Values.replay.name | quote }}
- {{ required "a replay needs replay.outputTopic" .Values.replay.outputTopic | print "--output-topic=" | quote }}
- --metrics-listen=:9464
{{- include "bioevents.cacheArgs" . }}
{{- end }}

{{- define "bioevents.args.follower" -}}
- feed
- --follow
{{- end }}

{{- define "bioevents.args.serve" -}}
{{- $service := print (include "bioevents.name" .) "-serve" }}
{{- $full := print $service "." .Release.Namespace }}
{{- $hosts := concat (list $service $full (print $full ".svc") (print $full ".svc.cluster.local")) .Values.serve.hosts -}}
- serve
- {{ print "--topic=" .Values.kafka.outputTopic | quote }}
- --alerts=/queries/alerts.yaml
- --listen=:8080
- {{ join "," $hosts | print "--page-hosts=" | quote }}
- --metrics-listen=:9464
{{- end }}
