package api

import (
	"errors"
	"net/http"

	"github.com/quon/quon/node"
	"github.com/quon/quon/node/api/guard"
)

// withStatus gives the node's errors their HTTP status.
func withStatus(err error) *guard.Error {
	switch {
	case errors.Is(err, node.ErrNotNeighbor):
		return &guard.Error{Status: http.StatusNotFound, Message: err.Error()}
	case errors.Is(err, node.ErrTooLarge):
		return &guard.Error{Status: http.StatusRequestEntityTooLarge, Message: err.Error()}
	case errors.Is(err, node.ErrBacklog):
		return &guard.Error{Status: http.StatusTooManyRequests, Message: err.Error()}
	case errors.Is(err, node.ErrClosed):
		return &guard.Error{Status: http.StatusServiceUnavailable, Message: err.Error()}
	}
	return guard.AsError(err)
}
