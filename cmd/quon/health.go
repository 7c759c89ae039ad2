package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/quon/quon/internal/daemon"
)

func newHealthCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "health",
		Short:   "Exit with 0 if a node or observer is up, for images that have no curl",
		Example: "  quon health\n  quon health --ready --http 127.0.0.1:8080",
		Args:    cobra.NoArgs,
	}
	address := cmd.Flags().String("http", daemon.DefaultHTTP, "the `HOST:PORT` that it serves")
	ready := cmd.Flags().Bool("ready", false, "also require that every player of a node has joined")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		url, err := daemon.URL(*address)
		if err != nil {
			return badInput(fmt.Errorf("--http: %w", err))
		}
		path := "/healthz"
		if *ready {
			path = "/readyz"
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), 5*time.Second)
		defer cancel()
		return daemon.Probe(ctx, url+path)
	}
	return cmd
}
