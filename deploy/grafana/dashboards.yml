apiVersion: 1
providers:
  - name: bioevents
    type: file
    options:
      path: /etc/grafana/dashboards
