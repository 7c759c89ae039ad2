# A quick look: few nodes, in a world small enough to give each some neighbours.
nodes: 30
warmup: 4s
duration: 10s
world: {size: 250}
