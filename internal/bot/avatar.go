package bot

import (
	"maps"

	"github.com/quon/quon/node"
	"github.com/quon/quon/workload"
)

// avatar fits a node to workload.Avatar.
type avatar struct{ *node.Node }

func (a avatar) Broadcast(data []byte, reliable bool) (int, error) {
	return a.Node.Broadcast(data, delivery(reliable))
}

func (a avatar) Send(to [32]byte, data []byte, reliable bool) error {
	return a.Node.Send(to, data, delivery(reliable))
}

func (a avatar) SetActivity(activity string) error {
	meta := map[string]string{}
	maps.Copy(meta, a.Meta())
	meta[workload.ActivityKey] = activity
	return a.SetMeta(meta)
}

func delivery(reliable bool) node.Delivery {
	if reliable {
		return node.Reliable
	}
	return node.Unreliable
}
