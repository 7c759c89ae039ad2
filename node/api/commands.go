package api

import (
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/quon/quon/node"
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
	Type *string `json:"type"`
	vector
	Velocity *vector `json:"velocity"`
}

// applyMove obeys the JSON of a move. by is nil unless it came over a WebSocket.
func applyMove(p *sharedPlayer, by *socket, body []byte) error {
	m, err := decodeCommand[move](body)
	if err != nil {
		return err
	}
	if err := checkType(m.Type, "move"); err != nil {
		return err
	}
	position, err := m.point("a position")
	var velocity node.Point
	if err == nil && m.Velocity != nil {
		velocity, err = m.Velocity.point("a velocity")
	}
	if err != nil {
		return err
	}
	return p.steer(by, position, velocity)
}

func checkType(given *string, want string) error {
	if given != nil && *given != want {
		return fmt.Errorf(`"type" must be %q here, not %.40q`, want, *given)
	}
	return nil
}

type message struct {
	Type     *string  `json:"type"`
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

// applyMessage obeys the JSON of a message.
func applyMessage(p Player, body []byte) (copies int, err error) {
	m, err := decodeCommand[message](body)
	if err != nil {
		return 0, err
	}
	if err := checkType(m.Type, "message"); err != nil {
		return 0, err
	}
	data, err := m.payload()
	if err != nil {
		return 0, err
	}
	delivery := node.Reliable
	if m.Reliable != nil && !*m.Reliable {
		delivery = node.Unreliable
	}
	err = p.Control(Speak, func(n *node.Node) (err error) {
		if m.To == nil {
			copies, err = n.Broadcast(data, delivery)
			return err
		}
		copies = 1
		return n.Send(*m.To, data, delivery)
	})
	return copies, err
}
