apiVersion: 1
providers:
  - name: QuON
    type: file
    options:
      path: /etc/grafana/dashboards
