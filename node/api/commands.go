package api

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"

	"github.com/quon/quon/node"
	"github.com/quon/quon/node/api/guard"
)

// vector tells a missing coordinate from zero.
type vector struct {
	X *float64 `json:"x"`
	Y *float64 `json:"y"`
}

func (v vector) point(what string) (node.Point, error) {
	if v.X == nil || v.Y == nil {
		return node.Point{}, fmt.Errorf(`%s needs both "x" and "y"`, what)
	}
	return node.Point{X: *v.X, Y: *v.Y}, nil
}

type move struct {
	Type string `json:"type"`
	vector
	Velocity *vector `json:"velocity"`
}

func (m move) apply(p Player) error {
	position, err := m.point("a position")
	var velocity node.Point
	if err == nil && m.Velocity != nil {
		velocity, err = m.Velocity.point("a velocity")
	}
	if err != nil {
		return err
	}
	return p.Control(true, func(n *node.Node) error {
		if _, _, known := n.World(); !known {
			return guard.Errorf(http.StatusServiceUnavailable, "the player has not reached the mesh, so the world's size is not known; wait for /readyz")
		}
		return n.Move(position, velocity)
	})
}

type message struct {
	Type     string   `json:"type"`
	Text     *string  `json:"text"`
	Base64   *string  `json:"base64"`
	To       *node.ID `json:"to"`
	Reliable *bool    `json:"reliable"`
}

func (m message) payload() ([]byte, error) {
	switch {
	case (m.Text == nil) == (m.Base64 == nil):
		return nil, errors.New(`a message needs either "text" or "base64"`)
	case m.Text != nil:
		return []byte(*m.Text), nil
	}
	return base64.StdEncoding.DecodeString(*m.Base64)
}

func (m message) apply(p Player) (copies int, err error) {
	data, err := m.payload()
	if err != nil {
		return 0, err
	}
	delivery := node.Reliable
	if m.Reliable != nil && !*m.Reliable {
		delivery = node.Unreliable
	}
	err = p.Control(false, func(n *node.Node) (err error) {
		if m.To == nil {
			copies, err = n.Broadcast(data, delivery)
			return err
		}
		copies = 1
		return n.Send(*m.To, data, delivery)
	})
	return copies, err
}
