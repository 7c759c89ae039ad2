nodes: 12
seed: 77
warmup: 3s
duration: 9s
protocol: paper
world:
  size: 321.5
  aoi: 42
mobility:
  model: hotspot
  speed: 7.25
  group_size: 1
  hotspots: 3
  radius: 12
  scale: 0.5
  time_unit: ms
  date_order: day-first
  jump_speed: 400
churn:
  mean_session: 1h30m
  distribution: weibull
  graceful: 0.25
network:
  latency: 35ms
  jitter: 4ms
  loss: 0.015
limits:
  neighbors: 9
  upload: 64000
traffic:
  profile: quake3
  host: true
  match: 3
events:
  - {at: 1s, crash: 0.25}
  - {at: 2s, partition: 0.5, for: 1.5s}
  - {at: 4s, loss: 0.2, for: 2s}
  - {at: 7s, teleport: 0.1}
