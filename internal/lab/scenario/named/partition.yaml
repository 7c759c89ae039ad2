# The network splits in two for 30 seconds, and later for five minutes.
nodes: 500
duration: 8m
events:
  - {at: 30s, partition: 0.5, for: 30s}
  - {at: 2m, partition: 0.5, for: 5m}
