# The great gathering: everyone walks to the centre, where each can see all the others.
nodes: 200
warmup: 20s
duration: 3m
mobility: {model: gathering}
