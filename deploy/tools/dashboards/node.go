package main

import (
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/units"
)

func node() *builder {
	const process = `{instance="$instance"}`
	own := func(metric string) string { return metric + `{instance="$instance",player="$player"}` }
	rate := func(metric string) string { return "rate(" + own(metric) + "[$__rate_interval])" }
	return board("QuON node", "One player, as it sees itself.").
		WithVariable(labelChoice("instance", "quon_ready")).
		WithVariable(labelChoice("player", "quon_ready"+process)).
		WithPanel(figure("Joined", units.BoolYesNo, "The player has found its place in the mesh.", own("quon_ready")).Thresholds(higherIsBetter(0.5, 1))).
		WithPanel(figure("Connected", units.BoolYesNo, "The player has at least one neighbour.", own("quon_connected")).Thresholds(higherIsBetter(0.5, 1))).
		WithPanel(figure("Awareness estimate", units.PercentUnit, "What a node can tell of its own awareness. The observer has the truth.",
			own("quon_awareness_estimate_ratio")).Decimals(2).Thresholds(higherIsBetter(0.95, 0.99))).
		WithPanel(figure("Radius served", units.Meter, "The area of interest, after crowd limits.", own("quon_effective_aoi_meters"))).
		WithPanel(figure("Join time", units.Seconds, "From start until joined.", own("quon_join_duration_seconds"))).
		WithPanel(figure("Join hops", units.Short, "How far the join request travelled.", own("quon_join_hops"))).
		WithRow(dashboard.NewRowBuilder("Neighbourhood")).
		WithPanel(chart("Neighbours", units.Short, "By role. One neighbour can have several.", series{"{{role}}", own("quon_neighbors")})).
		WithPanel(chart("Links", units.Short, "Open connections, direct or through a relay.", series{"{{path}}", own("quon_links")})).
		WithPanel(chart("Dials and repairs", units.CountsPerSecond, "Connections attempted and failed, and repairs of the overlay.",
			series{"dials", rate("quon_dials_total")},
			series{"failed dials", rate("quon_dial_failures_total")},
			series{"repairs", rate("quon_repairs_total")})).
		WithRow(dashboard.NewRowBuilder("Traffic")).
		WithPanel(chart("Bandwidth", units.BytesPerSecondSI, "Bytes on the wire, with IP, UDP and QUIC overhead.",
			series{"sent", rate("quon_sent_bytes_total")},
			series{"received", rate("quon_received_bytes_total")})).
		WithPanel(chart("Payload sent", units.BytesPerSecondSI, "Messages by kind, before QUIC wraps them.",
			series{"{{kind}}", rate("quon_sent_payload_bytes_total")})).
		WithPanel(chart("Hop latency", units.Seconds, "From a neighbour sending an update to its arrival here.",
			series{"p50", "histogram_quantile(0.5, " + rate("quon_hop_latency_seconds_bucket") + ")"},
			series{"p99", "histogram_quantile(0.99, " + rate("quon_hop_latency_seconds_bucket") + ")"})).
		WithPanel(chart("Drops", units.CountsPerSecond, "Messages and connections dropped, by cause.", series{"{{cause}}", rate("quon_drops_total")})).
		WithPanel(chart("Process CPU", units.PercentUnit, "Share of one core, for all players of the process.",
			series{"CPU", "rate(process_cpu_seconds_total" + process + "[$__rate_interval])"})).
		WithPanel(chart("Process memory", units.BytesSI, "Resident memory, for all players of the process.",
			series{"RSS", "process_resident_memory_bytes" + process}))
}
