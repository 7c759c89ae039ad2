nodes: 3
seed: 1
warmup: 4s
duration: 1s
protocol: adaptive
world:
  size: 1000
  aoi: 50
mobility:
  speed: 5
  group_size: 1
  file: "/data/walk.csv"
churn:
  distribution: pareto
  graceful: 0.5
network:
  latency: "/data/rtt.txt:s"
traffic:
  profile: none
  match: 4
