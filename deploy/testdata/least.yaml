image: bioevents:test
kafka:
  brokers: ["kafka:9092"]
