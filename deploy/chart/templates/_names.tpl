{{/* It leaves room for the longest ending, a replay's, in the 63 characters of a name. */}}
{{- define "bioevents.name" -}}
{{ ternary .Release.Name (print .Release.Name "-bioevents") (contains "bioevents" .Release.Name) | trunc 47 | trimSuffix "-" }}
{{- end }}

{{- define "bioevents.labels" -}}
app.kubernetes.io/name: bioevents
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Takes (list $ PART), as do the two below. */}}
{{- define "bioevents.partLabels" -}}
{{ include "bioevents.labels" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "bioevents.metadata" -}}
name: {{ include "bioevents.name" (first .) }}-{{ last . }}
labels: {{- include "bioevents.partLabels" . | nindent 2 }}
{{- end }}

{{- define "bioevents.selector" -}}
matchLabels: {{- include "bioevents.partLabels" . | nindent 2 }}
{{- end }}
