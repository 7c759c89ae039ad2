global:
  scrape_interval: 10s
  evaluation_interval: 5s

rule_files: [rules.yml, alerts.yml]

scrape_configs:
  # "mesh" resolves to every container of players, in Compose and in Kubernetes alike.
  - job_name: node
    dns_sd_configs:
      - {names: [mesh], type: A, port: 8080, refresh_interval: 5s}
    metric_relabel_configs:
      # A daemon with one player sets no player label. Give it one, so that one query fits both layouts.
      - source_labels: [__name__, player]
        regex: quon_.+;
        target_label: player
        replacement: "0"

  - job_name: observer
    scrape_interval: 1s
    static_configs:
      - targets: ["observer:8080"]
