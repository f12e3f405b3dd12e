{{/* The variables that every command has. One that has no such flag ignores the variable. */}}
{{- define "bioevents.env" -}}
{{- $kafka := .Values.kafka }}
{{- $redis := .Values.redis }}
{{- if not $kafka.brokers }}{{ fail "set kafka.brokers, as in --set 'kafka.brokers={kafka.data.svc:9092}'" }}{{ end }}
{{- if ne (empty $kafka.sasl) (empty $kafka.loginSecret) }}{{ fail "set both kafka.sasl and kafka.loginSecret, or neither" }}{{ end }}
{{- if regexMatch "://.*:.*@" $redis.url }}{{ fail "redis.url holds a password: put it in a Secret, and name that in redis.passwordSecret" }}{{ end -}}
- {name: BIOEVENTS_BROKERS, value: {{ join "," $kafka.brokers | quote }}}
- {name: BIOEVENTS_INPUT_TOPIC, value: {{ quote $kafka.inputTopic }}}
- {name: BIOEVENTS_CREATE_TOPICS, value: {{ quote $kafka.createTopics }}}
- {name: BIOEVENTS_PARTITIONS, value: {{ int $kafka.partitions | quote }}}
- {name: BIOEVENTS_SESSION_TIMEOUT, value: {{ int .Values.sessionTimeoutSeconds }}s}
- {name: BIOEVENTS_KAFKA_TLS, value: {{ quote $kafka.tls }}}
{{- if $kafka.caSecret }}
- {name: BIOEVENTS_KAFKA_CA, value: /secrets/kafka-ca/ca.crt}
{{- end }}
{{- if $kafka.certSecret }}
- {name: BIOEVENTS_KAFKA_CERT, value: /secrets/kafka-cert/tls.crt}
- {name: BIOEVENTS_KAFKA_KEY, value: /secrets/kafka-cert/tls.key}
{{- end }}
{{- if $kafka.sasl }}
- {name: BIOEVENTS_KAFKA_SASL, value: {{ $kafka.sasl }}}
- {name: BIOEVENTS_KAFKA_USER, valueFrom: {secretKeyRef: {name: {{ quote $kafka.loginSecret }}, key: username}}}
- {name: BIOEVENTS_KAFKA_PASSWORD_FILE, value: /secrets/kafka-login/password}
{{- end }}
{{- with .Values.env }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{/* The flags of the commands that use the cache. */}}
{{- define "bioevents.cacheArgs" -}}
{{- with .Values.redis }}
{{- if .url }}
- {{ print "--redis=" .url | quote }}
{{- if .passwordSecret }}
- --redis-password-file=/secrets/redis-login/password
{{- end }}
{{- if .caSecret }}
- --redis-ca=/secrets/redis-ca/ca.crt
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{/*
Takes (list $ PART), and gives the part's Secrets by their folders under /secrets. Only the named keys are mounted,
since an authority's Secret may hold its private key too.
*/}}
{{- define "bioevents.secrets" -}}
{{- $values := (first .).Values -}}
kafka-ca: {name: {{ quote $values.kafka.caSecret }}, keys: [ca.crt]}
kafka-cert: {name: {{ quote $values.kafka.certSecret }}, keys: [tls.crt, tls.key]}
kafka-login: {name: {{ quote $values.kafka.loginSecret }}, keys: [password]}
{{- if has (last .) (list "worker" "replay") }}
redis-login: {name: {{ quote $values.redis.passwordSecret }}, keys: [password]}
redis-ca: {name: {{ quote $values.redis.caSecret }}, keys: [ca.crt]}
{{- else if eq (last .) "serve" }}
webhooks: {name: {{ quote $values.serve.webhookSecret }}}
{{- end }}
{{- end }}
