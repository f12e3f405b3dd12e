# With least.yaml: everything that needs no card.
imagePullSecrets: [{name: registry}]
kafka:
  inputTopic: papers
  outputTopic: findings
  partitions: 2
  caSecret: authority
  certSecret: client
  sasl: scram-sha-512
  loginSecret: login
redis:
  url: rediss://redis:6379
  passwordSecret: login
  caSecret: authority
sessionTimeoutSeconds: 120
env: [{name: BIOEVENTS_COMPRESSION, value: zstd}]
volumes: [{name: models, emptyDir: {}}]
volumeMounts: [{name: models, mountPath: /models}]
worker:
  group: live
  args: [--min-confidence=0.1]
  autoscaling: {enabled: true, lagThreshold: 2000000}
serve:
  alerts:
    queries:
      erk2: {query: 'ERK2 "blocks"', webhooks: lab}
    webhooks:
      lab: {url_file: /secrets/webhooks/url, secret_file: /secrets/webhooks/secret}
  webhookSecret: lab
  hosts: [events.example.org]
  storageClassName: fast
  nodeSelector: {disk: ssd}
replay:
  name: v2
  outputTopic: findings-v2
  workers: 2
  args: [--scheme=genia]
monitoring:
  enabled: true
  labels: {release: prometheus}
