# One packet in twenty is lost, while players come and go.
nodes: 500
duration: 5m
churn: {mean_session: 30m}
network: {loss: 0.05, jitter: 10ms}
