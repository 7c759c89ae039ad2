module github.com/quon/quon/deploy/tools

go 1.26.8

require (
	github.com/blang/semver/v4 v4.0.0 // indirect
	github.com/grafana/grafana-foundation-sdk/go v0.0.22 // indirect
	go.yaml.in/yaml/v2 v2.4.4 // indirect
	k8s.io/api v0.37.2 // indirect
	sigs.k8s.io/kustomize/api v0.21.2 // indirect
	sigs.k8s.io/yaml v1.6.0 // indirect
)
