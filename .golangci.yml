version: "2"
linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, gocritic, nilerr, revive, unconvert, unparam, usetesting]
  settings:
    # The import rules of docs/architecture.md. Tests, test servers and benchmarks may import anything.
    depguard:
      rules:
        schemas:
          files: ["${config-path}/schemas/**", "!$test"]
          deny:
            - {pkg: github.com/bioevents/bioevents/, desc: downstream programs import schemas alone}
        consumer:
          files: ["${config-path}/consumer/**", "!$test"]
          deny:
            - {pkg: &detector github.com/bioevents/bioevents/detector, desc: a detector comes in as an interface}
            - {pkg: &sink github.com/bioevents/bioevents/sink, desc: a sink comes in as an interface}
        detector:
          files: ["${config-path}/detector/**", "!$test"]
          deny:
            - {pkg: &consumer github.com/bioevents/bioevents/consumer, desc: the detector knows no stream}
            - {pkg: *sink, desc: the detector knows no stream}
            - {pkg: github.com/bioevents/bioevents/internal/kafka, desc: the detector knows no Kafka}
        serving:
          files: ["${config-path}/detector/**", "!${config-path}/detector/train/**", "!$test"]
          deny:
            - {pkg: github.com/bioevents/bioevents/detector/train, desc: only cmd imports training}
            - {pkg: gorgonia.org/gorgonia, desc: serving has its own forward pass}
        sink:
          files: ["${config-path}/sink/**", "!$test"]
          deny:
            - {pkg: *detector, desc: detection and grounding come in as functions}
            - {pkg: *consumer, desc: the consumer declares the interface that a sink meets}
        internal:
          files:
            - "${config-path}/internal/**"
            - "!${config-path}/internal/bench/**"
            - "!${config-path}/internal/streamtest/**"
            - "!$test"
          deny:
            - {pkg: *consumer, desc: &leaves internal packages import only schemas and each other}
            - {pkg: *detector, desc: *leaves}
            - {pkg: *sink, desc: *leaves}
        kafka:
          files:
            - $all
            - "!${config-path}/internal/kafka/**"
            - "!${config-path}/internal/broker/**"
            - "!${config-path}/internal/bench/**"
            - "!${config-path}/internal/streamtest/**"
            - "!$test"
          deny:
            - {pkg: github.com/segmentio/kafka-go, desc: &oneway internal/kafka is the one way to a cluster}
            - {pkg: github.com/twmb/franz-go, desc: *oneway}
  exclusions:
    generated: strict
    rules:
      # avo's generators read as assembly only with its instructions imported bare.
      - path: detector/kernel/generate/
        text: dot.imports|ST1001
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
