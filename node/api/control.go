package api

import (
	"net/http"

	"github.com/quon/quon/internal/httpguard"
	"github.com/quon/quon/node"
)

func putPosition(w http.ResponseWriter, c call) error {
	body, err := readBody(w, c.Request)
	if err == nil {
		err = applyMove(c.player, nil, body)
	}
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func postMessage(w http.ResponseWriter, c call) error {
	body, err := readBody(w, c.Request)
	if err != nil {
		return err
	}
	copies, err := applyMessage(c.player, body)
	if err == nil {
		httpguard.WriteJSON(w, http.StatusOK, map[string]int{"copies": copies})
	}
	return err
}

func patchMeta(w http.ResponseWriter, c call) error {
	body, err := readBody(w, c.Request)
	if err != nil {
		return err
	}
	patch, err := decodePatch(body)
	if err != nil {
		return err
	}
	var meta map[string]string
	err = c.player.Control(Describe, func(n *node.Node) error {
		meta = orEmpty(n.Meta())
		for key, value := range patch {
			if delete(meta, key); value != nil {
				meta[key] = *value
			}
		}
		return n.SetMeta(meta)
	})
	if err == nil {
		httpguard.WriteJSON(w, http.StatusOK, meta)
	}
	return err
}
