package httpguard

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

// Error is a failure with the HTTP status that tells it.
type Error struct {
	Status  int    `json:"-"`
	Message string `json:"error"`
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an *Error.
func Errorf(status int, format string, args ...any) error {
	return &Error{status, fmt.Sprintf(format, args...)}
}

// AsError returns the *Error in err. Any other failure counts as a bad request.
func AsError(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return &Error{http.StatusBadRequest, err.Error()}
}

// WriteError answers a request with {"error": "..."}.
func WriteError(w http.ResponseWriter, err error) {
	e := AsError(err)
	if e.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	WriteJSON(w, e.Status, e)
}

// WriteJSON answers a request with a body that no cache keeps and no browser takes for a page.
func WriteJSON[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // Only a client that has gone can fail it.
}
