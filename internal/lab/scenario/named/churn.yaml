# Players stay two minutes on average, and half of them vanish without a goodbye.
nodes: 500
duration: 5m
churn: {mean_session: 2m}
