# Mesh-wide figures, so that a dashboard reads one series instead of one per player.
groups:
  - name: quon.rules
    interval: 10s
    rules:
      - record: player:quon_sent_bytes:rate1m
        expr: rate(quon_sent_bytes_total[1m]) and quon_ready
      - record: job:quon_sent_bytes:mean_rate1m
        expr: avg by (job) (player:quon_sent_bytes:rate1m)
      - record: job:quon_sent_bytes:max_rate1m
        expr: max by (job) (player:quon_sent_bytes:rate1m)
      - record: job:quon_sent_packets:mean_rate1m
        expr: avg by (job) (rate(quon_sent_packets_total[1m]) and quon_ready)
      - record: job_kind:quon_sent_payload_bytes:mean_rate1m
        expr: avg by (job, kind) (rate(quon_sent_payload_bytes_total[1m]) and ignoring (kind) quon_ready)
      - record: job_le:quon_hop_latency_seconds_bucket:rate1m
        expr: sum by (job, le) (rate(quon_hop_latency_seconds_bucket[1m]))
      - record: job:quon_hop_latency_seconds:mean1m
        expr: sum by (job) (rate(quon_hop_latency_seconds_sum[1m])) / sum by (job) (rate(quon_hop_latency_seconds_count[1m]))
      - record: job_cause:quon_drops:rate1m
        expr: sum by (job, cause) (rate(quon_drops_total[1m]))
