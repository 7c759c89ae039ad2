package web

import (
	"slices"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
)

// detail is the selected node. It names others by their keys.
type detail struct {
	Key         string       `json:"key"`
	ID          wire.ID      `json:"id"`
	Position    geom.Point   `json:"position"`
	Activity    string       `json:"activity"`
	AoI         float64      `json:"aoi"`
	Unreachable bool         `json:"unreachable"`
	Links       []detailLink `json:"links"`
	Missing     []string     `json:"missing"`
	Ghosts      int          `json:"ghosts"`
}

type detailLink struct {
	Key   string   `json:"key"`
	Roles []string `json:"roles"`
}

// detail returns nil if no node has the key.
func (s *scene) detail(key string) *detail {
	o := &s.overview
	i := slices.Index(o.Keys, key)
	if i < 0 {
		return nil
	}
	n := &s.nodes[i]
	d := &detail{
		Key: key, ID: n.id, Position: n.pos, Activity: o.Activities[o.Activity[i]], AoI: n.aoi,
		Unreachable: o.Flags[i]&flagUnreachable != 0, Links: []detailLink{}, Missing: []string{}, Ghosts: n.ghosts,
	}
	for _, l := range n.links {
		d.Links = append(d.Links, detailLink{o.Keys[l.to], l.roles.Names()})
	}
	for _, j := range n.missing {
		d.Missing = append(d.Missing, o.Keys[j])
	}
	return d
}
