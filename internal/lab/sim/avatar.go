package sim

import (
	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
	"github.com/quon/quon/workload"
)

// avatar is the node as its player sees it.
type avatar node

func (a *avatar) Move(pos, vel geom.Point) error {
	return a.driver.Move((*node)(a).now(), geom.Motion{Pos: pos, Vel: vel})
}

func (a *avatar) Broadcast(data []byte, reliable bool) (int, error) {
	return a.driver.Broadcast((*node)(a).now(), data, reliable)
}

func (a *avatar) Send(to [32]byte, data []byte, reliable bool) error {
	return a.driver.Send((*node)(a).now(), to, data, reliable)
}

func (a *avatar) SetActivity(activity string) error {
	meta, err := wire.EncodeMeta(map[string]string{workload.ActivityKey: activity})
	if err == nil {
		a.driver.SetMeta((*node)(a).now(), meta)
	}
	return err
}
