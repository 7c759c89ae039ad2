package node

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/google/renameio/v2/maybe"
	"go.uber.org/zap"

	"github.com/quon/quon/node/wire"
)

const saveContactsEvery = 5 * time.Minute

// savedContacts is a cache beside the identity file. Losing it costs only a way back in when every join
// address is down, so trouble with it is logged and no more.
type savedContacts struct {
	Mesh     string         `json:"mesh"`
	Contacts []savedContact `json:"contacts"`
}

type savedContact struct {
	ID   ID        `json:"id"`
	Addr wire.Addr `json:"addr"`
}

func (n *Node) contactsFile() string { return n.config.IdentityFile + ".contacts" }

func (n *Node) loadContacts() {
	if n.config.IdentityFile == "" {
		return
	}
	var saved savedContacts
	data, err := os.ReadFile(n.contactsFile())
	if err == nil {
		err = json.Unmarshal(data, &saved)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		n.log.Warn("ignoring saved contacts", zap.String("file", n.contactsFile()), zap.Error(err))
	}
	for _, c := range saved.Contacts {
		if err == nil && saved.Mesh == n.config.Mesh && len(c.Addr) <= wire.MaxAddr && c.ID != (ID{}) {
			n.overlay.Remember(c.ID, c.Addr)
		}
	}
}

func (n *Node) saveContacts() {
	if n.config.IdentityFile == "" {
		return
	}
	saved := savedContacts{Mesh: n.config.Mesh}
	n.mu.Lock()
	for _, c := range n.overlay.Contacts() {
		saved.Contacts = append(saved.Contacts, savedContact{c.ID, c.Addr})
	}
	n.mu.Unlock()
	if len(saved.Contacts) == 0 {
		return
	}
	data, err := json.Marshal(saved)
	if err == nil {
		err = maybe.WriteFile(n.contactsFile(), data, 0o600)
	}
	if err != nil {
		n.log.Warn("cannot save contacts", zap.Error(err))
	}
}
