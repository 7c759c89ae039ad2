# Half of the nodes crash at once.
nodes: 500
duration: 2m
events:
  - {at: 30s, crash: 0.5}
