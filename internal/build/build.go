// Package build names the build that is running. docs/contributing.md says where its version comes from.
package build

import (
	"runtime"
	"runtime/debug"

	"github.com/prometheus/client_golang/prometheus"
)

// version is set by the linker for a build that cannot see Git, as in the Dockerfile.
var version string

// Version returns the release, or else the date and hash of the commit. It is "(devel)" if the build was told neither.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// Collector exports quon_build_info. That of client_golang reads a version from globals, which Go's stamp does not set.
func Collector() prometheus.Collector {
	return prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name:        "quon_build_info",
		Help:        "Always 1. The labels name the build, as quon version does.",
		ConstLabels: prometheus.Labels{"version": Version(), "goversion": runtime.Version()},
	}, func() float64 { return 1 })
}
