{{- if .Values.replay.name }}
{{- $part := list . "replay" }}
{{- $pod := include "bioevents.pod" $part -}}
apiVersion: batch/v1
kind: Job
metadata:
  # A Job's pods cannot be changed, so a change makes a new Job, which resumes the replay.
  name: {{ include "bioevents.name" . }}-replay-{{ sha256sum $pod | trunc 8 }}
  labels: {{- include "bioevents.partLabels" $part | nindent 4 }}
spec:
  # With no count of completions, the Job is done when its pods exit 0, which they do only at the replay's end.
  parallelism: {{ int .Values.replay.workers }}
  backoffLimit: {{ mul .Values.replay.workers 6 }}
  podFailurePolicy:
    rules:
      # An evicted pod is replaced, and does not count as a failure.
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget, status: "True"}]
  template: {{- $pod | nindent 4 }}
{{- end }}
