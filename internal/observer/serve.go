package observer

import (
	"context"
	"net"

	"golang.org/x/sync/errgroup"

	"github.com/quon/quon/internal/monitor"
	"github.com/quon/quon/node/api/guard"
)

// Serve watches a mesh until ctx ends, and serves its map and metrics on listener. If the mesh has a key, other hosts
// need the token to see the map. It fails early with ErrRefused, and at the end if no node ever answered.
func Serve(ctx context.Context, config Config, listener net.Listener, token string) (summary Summary, _ error) {
	live := monitor.New(nil, guard.Policy{Token: token, Private: config.MeshKey != ""})
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.Go(func() error { return guard.Serve(ctx, listener, live.Handler()) })
	tasks.Go(func() (err error) {
		summary, err = watchMesh(ctx, config, live.Publish)
		return err
	})
	err := tasks.Wait()
	return summary, err
}
