//go:build !nolab

package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/quon/quon/internal/traffic/socket"
	"github.com/quon/quon/internal/traffic/trace"
)

func newTrafficSinkCommand() *cobra.Command {
	var (
		listen, transport string
		duration          time.Duration
	)
	cmd := &cobra.Command{
		Use:   "sink",
		Short: "Receive UDP or TCP traffic, and print each arrival as CSV",
		Example: "  quon traffic sink --duration 1m > received.csv\n" +
			"  quon traffic sink --transport tcp --listen 0.0.0.0:4100 > received.csv",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if duration < 0 {
				return badInput(fmt.Errorf("--duration cannot be negative, as %v is", duration))
			}
			if err := socket.CheckListen(transport, listen); err != nil {
				return badInput(err)
			}
			sink, err := socket.Listen(transport, listen)
			if err != nil {
				return err
			}
			ctx := cmd.Context()
			if duration > 0 {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, duration)
				defer cancel()
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "listening on %s %s\n", transport, sink.Addr())
			out := trace.NewWriter(cmd.OutOrStdout(), true)
			var packets, bytes int64
			err = sink.Run(ctx, func(a socket.Arrival) error {
				packets, bytes = packets+1, bytes+int64(a.Size)
				return out.Packet(a.Time, a.Size, a.From)
			})
			fmt.Fprintf(cmd.ErrOrStderr(), "received %d packets, %d bytes\n", packets, bytes)
			return errors.Join(err, out.Flush())
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:4100", "the address to receive on")
	cmd.Flags().StringVar(&transport, "transport", "udp", "udp or tcp")
	cmd.Flags().DurationVar(&duration, "duration", 0, "stop after this long (default: at Ctrl-C)")
	return cmd
}
