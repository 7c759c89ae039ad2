# 300 players mill about on one spot, each with a slow uplink.
nodes: 300
duration: 1m
mobility: {model: crowd, radius: 10}
limits: {upload: 32kB}
