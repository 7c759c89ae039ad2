//go:build !nolab

package main

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/quon/quon/internal/httpguard"
	"github.com/quon/quon/internal/lab/experiment"
	"github.com/quon/quon/internal/lab/sharedheap"
	"github.com/quon/quon/internal/lab/swarm"
	"github.com/quon/quon/internal/monitor"
)

func newSwarmCommand() *cobra.Command {
	var flags experimentFlags
	var httpAddr string
	cmd := &cobra.Command{
		Use:   "swarm [SCENARIO]",
		Short: "Run a scenario on many real nodes in this process",
		Long: "Run a scenario in real time. Every node has its own identity and loopback UDP socket, and speaks QUIC\n" +
			"over an emulated wide-area network.\n\n" + scenarioHelp(),
		Example: "  quon swarm\n  quon swarm --nodes 200 --duration 1h --set traffic.profile=mmorpg --http 127.0.0.1:8080",
		RunE: func(cmd *cobra.Command, args []string) error {
			plan, err := flags.plan(args)
			if err != nil {
				return err
			}
			var options experiment.Options
			if httpAddr != "" {
				if len(plan) > 1 {
					return badInput(errors.New("--http shows one run; it cannot be used with --sweep"))
				}
				listener, err := net.Listen("tcp", httpAddr)
				if err != nil {
					return badInput(fmt.Errorf("--http: %w", err))
				}
				options.Remote = experiment.NewRemote()
				live := monitor.New(options.Remote, httpguard.Policy{})
				options.OnSecond = live.Publish
				ctx, stop := context.WithCancel(cmd.Context())
				defer stop()
				go func() { _ = httpguard.Serve(ctx, listener, live.Handler()) }() // the run is worth finishing without its map
				fmt.Fprintf(cmd.ErrOrStderr(), "Live map: http://%s/\n", listener.Addr())
			}
			most := 0
			for _, run := range plan {
				most = max(most, run.Scenario.Nodes)
			}
			defer sharedheap.Tune(most)()
			return flags.execute(cmd, plan, swarm.New, 1, options)
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&httpAddr, "http", "", "serve the live map and /metrics at `HOST:PORT`")
	return cmd
}
