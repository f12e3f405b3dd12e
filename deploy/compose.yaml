# All of bioevents on one machine; see docs/deploy.md. Nothing here asks for a login, so ports are on loopback only.
# The shipped model's weights are for non-commercial use only: see NOTICE.
name: bioevents

x-service: &service
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  logging:
    driver: local # It rotates its files, which the default does not.

# The image holds the gene lexicon, and names it in BIOEVENTS_GENES.
x-bioevents: &bioevents
  <<: *service
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    BIOEVENTS_BROKERS: kafka:19092
    BIOEVENTS_REDIS: redis://redis:6379
  depends_on:
    kafka: {condition: service_healthy}
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  # A worker has half of its --session-timeout to finish, and then commits and leaves.
  stop_grace_period: 35s

x-ready: &ready
  test: [CMD, bioevents, probe, "http://127.0.0.1:9464/readyz"]
  timeout: 10s
  start_period: 5m

x-worker: &worker
  <<: *bioevents
  command: [run, --create-topics, "--metrics-listen=:9464"]
  depends_on:
    kafka: {condition: service_healthy}
    redis: {condition: service_healthy}
  healthcheck: *ready

services:
  kafka:
    <<: *service
    image: apache/kafka:4.4.0
    environment:
      CLUSTER_ID: YmlvZXZlbnRzLXN0YWNrMQ
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      # HOST is for programs outside Docker.
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: "3"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      # A year. With the default, the workers would start again from the first article after a week switched off.
      KAFKA_OFFSETS_RETENTION_MINUTES: "525600"
      # A topic that a client made by naming it would have one partition and keep a week.
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 1m
      timeout: 30s
      start_period: 10m
    stop_grace_period: 1m

  # A cache that may be lost at any time, so it has no volume.
  redis:
    <<: *service
    image: redis:8.8.4
    command: [redis-server, --save, "", --maxmemory, 1gb, --maxmemory-policy, allkeys-lru, --protected-mode, "no"]
    mem_limit: 1536m
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 10s
      start_period: 1m

  # It serves no probe. It exits at a fault that it cannot wait out, and BioeventsNoNewArticles tells of the others.
  follower:
    <<: *bioevents
    command: [feed, --follow, --create-topics]

  worker:
    <<: *worker
    deploy:
      replicas: 2

  worker-gpu:
    <<: *worker
    profiles: [gpu]
    platform: linux/amd64
    build:
      context: ..
      dockerfile: deploy/Dockerfile.gpu
    networks:
      default:
        aliases: [worker] # Prometheus finds workers by this name.
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

  serve:
    <<: *bioevents
    command:
      - serve
      - --create-topics
      - --alerts=/queries/alerts.yaml
      - --listen=:8080
      # Without a name it would answer to any, and another site could read the page through a browser here.
      - --page-hosts=localhost
      - --metrics-listen=:9464
    env_file:
      - {path: webhooks.env, required: false}
    ports: ["127.0.0.1:8080:8080"]
    volumes:
      - index:/data
      # The folder, since a mounted file would not follow an editor that replaces it.
      - ./queries:/queries:ro
    healthcheck: *ready

  prometheus:
    <<: *service
    image: prom/prometheus:v3.13.5
    command: [--config.file=/etc/prometheus/prometheus.yml, --storage.tsdb.path=/prometheus]
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - prometheus:/prometheus
      - ./prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./chart/files/rules.yml:/etc/prometheus/rules.yml:ro
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      start_period: 5m

  grafana:
    <<: *service
    image: grafana/grafana:13.2.6
    environment:
      # Anyone on this machine can look, nobody can edit, and there is no account or password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/bioevents.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - grafana:/var/lib/grafana
      - ./grafana/datasources.yml:/etc/grafana/provisioning/datasources/bioevents.yml:ro
      - ./grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/bioevents.yml:ro
      - ./chart/files/dashboard.json:/etc/grafana/dashboards/bioevents.json:ro
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      start_period: 5m

volumes:
  kafka:
  index:
  prometheus:
  grafana:
