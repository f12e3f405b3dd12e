{{/* Takes (list $ PART), and gives the template of that part's pods. */}}
{{- define "bioevents.pod" -}}
{{- $root := first . }}
{{- $part := last . }}
{{- $values := $root.Values }}
{{- $own := get $values $part }}
{{- $name := include "bioevents.name" $root }}
{{- $secrets := include "bioevents.secrets" . | fromYaml }}
{{- $resources := deepCopy ($own.resources | default dict) }}
{{- $tolerations := $own.tolerations | default list }}
{{- if $own.gpu }}
{{- if not $own.image }}{{ fail (printf "%s.gpu needs %s.image, built from deploy/Dockerfile.gpu" $part $part) }}{{ end }}
{{- $resources = merge $resources (dict "limits" (dict "nvidia.com/gpu" 1)) }}
{{- $tolerations = append $tolerations (dict "key" "nvidia.com/gpu" "operator" "Exists" "effect" "NoSchedule") }}
{{- end -}}
metadata:
  labels: {{- include "bioevents.partLabels" . | nindent 4 }}
spec:
  restartPolicy: {{ ternary "Never" "Always" (eq $part "replay") }}
  # A worker has half of its session timeout to finish, and then commits and leaves.
  terminationGracePeriodSeconds: {{ add (div $values.sessionTimeoutSeconds 2) 20 }}
  automountServiceAccountToken: false
  # Kubernetes would add variables named after Services, and the program reads those that begin BIOEVENTS_.
  enableServiceLinks: false
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    fsGroup: 65532
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
  {{- if and $own.gpu $values.gpuRuntimeClassName }}
  runtimeClassName: {{ quote $values.gpuRuntimeClassName }}
  {{- end }}
  {{- range $key, $value := dict "imagePullSecrets" $values.imagePullSecrets "nodeSelector" $own.nodeSelector "affinity" $own.affinity "tolerations" $tolerations }}
  {{- with $value }}
  {{ $key }}: {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- end }}
  containers:
    - name: {{ $part }}
      image: {{ $own.image | default $values.image | required "set image: build deploy/Dockerfile, and push it to your registry" | quote }}
      args:
        {{- include (print "bioevents.args." $part) $root | nindent 8 }}
        {{- if $own.gpu }}
        - --device=cuda
        {{- end }}
        {{- range $own.args }}
        - {{ quote . }}
        {{- end }}
      env: {{- include "bioevents.env" $root | nindent 8 }}
      resources: {{- toYaml $resources | nindent 8 }}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      terminationMessagePolicy: FallbackToLogsOnError
      {{- if ne $part "follower" }}
      ports:
        - {name: metrics, containerPort: 9464}
        {{- if eq $part "serve" }}
        - {name: page, containerPort: 8080}
        {{- end }}
      # /healthz does not wait for Kafka or for a backlog, and has ten minutes to answer at first.
      startupProbe:
        httpGet: {path: /healthz, port: metrics}
        periodSeconds: 5
        timeoutSeconds: 5
        failureThreshold: 120
      livenessProbe:
        httpGet: {path: /healthz, port: metrics}
        periodSeconds: 20
        timeoutSeconds: 10
        failureThreshold: 6
      readinessProbe:
        {{- if eq $part "serve" }}
        # Not /readyz, which would take the page away while Kafka is down, though it can still be searched.
        httpGet: {path: /, port: page}
        {{- else }}
        httpGet: {path: /readyz, port: metrics}
        {{- end }}
        timeoutSeconds: 5
      {{- end }}
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
        {{- if eq $part "serve" }}
        - {name: index, mountPath: /data}
        - {name: queries, mountPath: /queries, readOnly: true}
        {{- end }}
        {{- range $folder, $secret := $secrets }}
        {{- if $secret.name }}
        - {name: {{ $folder }}, mountPath: /secrets/{{ $folder }}, readOnly: true}
        {{- end }}
        {{- end }}
        {{- with $values.volumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  volumes:
    - {name: tmp, emptyDir: {}}
    {{- if eq $part "serve" }}
    - {name: index, persistentVolumeClaim: {claimName: {{ $name }}-serve}}
    - {name: queries, configMap: {name: {{ $name }}-serve}}
    {{- end }}
    {{- range $folder, $secret := $secrets }}
    {{- if $secret.name }}
    - name: {{ $folder }}
      secret:
        secretName: {{ quote $secret.name }}
        {{- with $secret.keys }}
        items:
          {{- range . }}
          - {key: {{ . }}, path: {{ . }}}
          {{- end }}
        {{- end }}
    {{- end }}
    {{- end }}
    {{- with $values.volumes }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
