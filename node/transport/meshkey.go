package transport

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	// stretchRounds is the cost of testing one guess of a mesh key. PBKDF2 takes only time, so a node
	// needs no more memory with a key than without.
	stretchRounds  = 600_000
	rememberedKeys = 16
)

// stretched holds the latest keys for all the nodes of a process, since a swarm starts hundreds with one.
var stretched stretchedKeys

type stretchedKeys struct {
	mu   sync.Mutex // held while stretching, so that nodes which start together wait for one result
	keys *simplelru.LRU[meshSecret, []byte]
}

type meshSecret struct{ mesh, key string }

// get returns the key under which proofs are made, or nil for a mesh without one.
func (s *stretchedKeys) get(secret meshSecret) ([]byte, error) {
	if secret.key == "" {
		return nil, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.keys == nil {
		s.keys, _ = simplelru.NewLRU[meshSecret, []byte](rememberedKeys, nil) // it refuses only a size below 1
	}
	if key, ok := s.keys.Get(secret); ok {
		return key, nil
	}
	key, err := pbkdf2.Key(sha256.New, secret.key, []byte("quon mesh key for "+secret.mesh), stretchRounds, sha256.Size)
	if err != nil {
		return nil, fmt.Errorf("mesh key: %w", err)
	}
	s.keys.Add(secret, key)
	return key, nil
}
