# No image is published: build deploy/Dockerfile, push it, and name it here with its tag.
image: ""
imagePullSecrets: []

# Every secret below is the name of a Secret that you have made in the release's namespace.
kafka:
  # HOST:PORT. KEDA connects from its own namespace, so give full names: kafka.data.svc:9092.
  brokers: []
  inputTopic: abstracts
  outputTopic: events
  # Creates the missing topics with this many partitions, which is also the most workers that can have work.
  createTopics: true
  partitions: 12
  # A CA or a client certificate implies TLS.
  tls: false
  caSecret: ""    # ca.crt
  certSecret: ""  # tls.crt and tls.key
  sasl: ""        # plain, scram-sha-256 or scram-sha-512
  loginSecret: "" # username and password

redis:
  # redis://[USER@]HOST:PORT, or rediss:// for TLS, with no password. There is no cache without it.
  url: ""
  passwordSecret: "" # password
  caSecret: ""       # ca.crt

# The grace period of workers and replays follows this, so do not pass --session-timeout in args.
sessionTimeoutSeconds: 30

# For every pod. Any flag can be given as a variable, such as BIOEVENTS_MODEL with a volume that holds the file.
env: []
volumes: []
volumeMounts: []

# Each part below also takes image, args, nodeSelector, tolerations and affinity.
worker:
  group: bioevents
  replicas: 1 # Not used with autoscaling.
  # Gives each pod one card. Set image, here, to one built from deploy/Dockerfile.gpu.
  gpu: false
  # A worker has a thread for each core of its CPU limit.
  resources:
    requests: {cpu: "1", memory: 512Mi}
    limits: {cpu: "2", memory: 1Gi}
  # Needs KEDA.
  autoscaling:
    enabled: false
    minReplicas: 1
    maxReplicas: 12
    # Waiting records for each worker.
    lagThreshold: 50000

# For pods with a card, where NVIDIA's runtime is not the nodes' default.
gpuRuntimeClassName: ""

# Publishes NLM's daily updates. Turn it off if something else feeds the input topic.
follower:
  enabled: true
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 512Mi}

serve:
  enabled: true
  # The alerts file, as docs/alerts.md describes it. A change needs no restart.
  # Helm takes off a value's outer quotes, so a phrase is '"cell death"'.
  alerts:
    queries: {}
  # Its keys are files in /secrets/webhooks, for url_file and secret_file.
  webhookSecret: ""
  # Names that the page answers to besides localhost and the Service's, such as that of your proxy.
  hosts: []
  storage: 50Gi
  storageClassName: ""
  resources:
    requests: {cpu: 500m, memory: 512Mi}
    limits: {memory: 2Gi}

# A name starts a Job; see docs/replay.md.
replay:
  name: ""
  outputTopic: ""
  workers: 1
  gpu: false
  resources:
    requests: {cpu: "1", memory: 512Mi}
    limits: {cpu: "2", memory: 1Gi}

# Needs the Prometheus Operator. Adds scraping, the alert rules, and the dashboard for Grafana's sidecar.
monitoring:
  enabled: false
  # What your Prometheus selects by, such as release: kube-prometheus-stack.
  labels: {}
