global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules.yml]

# Docker's DNS gives an address for each running container of a service.
scrape_configs:
  - job_name: bioevents-worker
    dns_sd_configs:
      - {names: [worker], type: A, port: 9464, refresh_interval: 10s}
  - job_name: bioevents-serve
    static_configs:
      - targets: ["serve:9464"]
