# The evaluation of the QuON paper. Sweep mobility.group_size=1,5,10,20,40 and protocol=paper,adaptive for all of it.
nodes: 500
duration: 2h
mobility: {model: group, speed: 5, group_size: 1}
churn: {mean_session: 100m, distribution: pareto, graceful: 0.5}
