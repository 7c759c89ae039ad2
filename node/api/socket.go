package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/quon/quon/internal/httpguard"
	"github.com/quon/quon/node"
)

const (
	maxSockets = 256
	// writeTimeout ends a client that has stopped reading. One that is merely slow gets an overflow event.
	writeTimeout = 30 * time.Second
)

type socket struct {
	conn   *websocket.Conn
	player *sharedPlayer
	// watchOnly is why the client may not play, or nil if it may.
	watchOnly error
}

func (s *server) streamEvents(w http.ResponseWriter, c call) error {
	if c.Header.Get("Upgrade") == "" {
		return errors.New("/v1/events is a WebSocket; connect with a WebSocket client")
	}
	client := &socket{player: c.player, watchOnly: s.policy.Check(c.Request, httpguard.Control)}
	slots := s.playing
	if client.watchOnly != nil {
		slots = s.watching
	}
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	default:
		return httpguard.Errorf(http.StatusTooManyRequests, "%d WebSockets are open, which is the limit", maxSockets)
	}
	// Before the handshake ends, so that the client misses nothing that it causes afterwards.
	events := c.player.Node().Events()
	defer events.Close()
	if conn, err := websocket.Accept(w, c.Request, nil); err == nil { // else Accept has answered
		client.conn = conn
		client.serve(events)
	}
	return nil
}

func (s *socket) serve(events *node.Subscription) {
	defer func() { _ = s.conn.CloseNow() }()
	s.conn.SetReadLimit(maxBody)
	go func() {
		s.takeCommands()
		_ = s.player.release(s) // Only a node that has left refuses, and its avatar is gone.
		events.Close()
	}()
	for {
		e, err := events.Next(context.Background())
		if err != nil {
			_ = s.conn.Close(websocket.StatusGoingAway, "the player left the mesh")
			return
		}
		// A message may be for this player's eyes only.
		if e.Kind == node.Message && s.watchOnly != nil {
			continue
		}
		if s.write(eventOf(e)) != nil {
			return
		}
	}
}

func (s *socket) write(e event) error {
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	return wsjson.Write(ctx, s.conn, e)
}

// takeCommands returns when the connection ends.
func (s *socket) takeCommands() {
	for {
		_, frame, err := s.conn.Read(context.Background())
		if err != nil {
			return
		}
		if err = s.watchOnly; err == nil {
			err = s.obey(frame)
		}
		if err != nil && s.write(errorEvent(err)) != nil {
			return
		}
	}
}

func (s *socket) obey(frame []byte) error {
	var head struct{ Type string }
	err := json.Unmarshal(frame, &head)
	if _, malformed := errors.AsType[*json.SyntaxError](err); malformed {
		return fmt.Errorf("bad JSON: %w", err)
	} else if err != nil {
		return errors.New(`a command is a JSON object whose "type" is "move" or "message"`)
	}
	switch head.Type {
	case "move":
		return applyMove(s.player, s, frame)
	case "message":
		_, err := applyMessage(s.player, frame)
		return err
	}
	return fmt.Errorf(`"type" must be "move" or "message", not %.40q`, head.Type)
}
