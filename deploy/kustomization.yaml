# kubectl apply -k deploy
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: quon

resources:
  - kubernetes/namespace.yaml
  - kubernetes/players.yaml
  - kubernetes/observer.yaml
  - kubernetes/prometheus.yaml
  - kubernetes/grafana.yaml

# Point this at the image that you built and pushed.
images:
  - {name: quon, newName: quon, newTag: local}

# The mesh has (replicas + 1) x QUON_COUNT nodes.
replicas:
  - {name: node, count: 7}

configMapGenerator:
  # Any flag of `quon node`, as QUON_<FLAG>.
  - name: players
    literals: [QUON_COUNT=25, QUON_JOIN_SPREAD=30s]
  - name: prometheus
    files: [prometheus/prometheus.yml, prometheus/rules.yml, prometheus/alerts.yml]
  - name: grafana-settings
    envs: [grafana/grafana.env]
  - name: grafana-provisioning
    files: [grafana/datasource.yml, grafana/provider.yml]
  - name: grafana-dashboards
    files: [grafana/dashboards/mesh.json, grafana/dashboards/node.json, grafana/dashboards/workload.json]

patches:
  - path: kubernetes/restricted.yaml
    target: {kind: Deployment}
  - path: kubernetes/daemon.yaml
    target: {kind: Deployment, name: seed|node}
