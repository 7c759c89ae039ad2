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

// Contacts are saved soon after the start, in case of a crash, and then ever less often.
const (
	firstSave      = 5 * time.Second
	longestSaveGap = 5 * time.Minute
)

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

// contactsFile keeps a node's savedContacts. It does nothing for a node with no identity file.
type contactsFile struct {
	*core
	identityFile, mesh string
}

func (f *contactsFile) path() string { return f.identityFile + ".contacts" }

// keepSaved saves now and then, until the node stops.
func (f *contactsFile) keepSaved() {
	for gap := firstSave; f.identityFile != ""; gap = min(2*gap, longestSaveGap) {
		select {
		case <-f.ctx.Done():
			return
		case <-time.After(gap):
			f.save()
		}
	}
}

func (f *contactsFile) load() {
	if f.identityFile == "" {
		return
	}
	var saved savedContacts
	data, err := os.ReadFile(f.path())
	if err == nil {
		err = json.Unmarshal(data, &saved)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.log.Warn("ignoring saved contacts", zap.String("file", f.path()), zap.Error(err))
	}
	for _, c := range saved.Contacts {
		if err == nil && saved.Mesh == f.mesh && len(c.Addr) <= wire.MaxAddr && c.ID != (ID{}) {
			f.driver.Remember(c.ID, c.Addr)
		}
	}
}

func (f *contactsFile) save() {
	if f.identityFile == "" {
		return
	}
	saved := savedContacts{Mesh: f.mesh}
	f.mu.Lock()
	for _, c := range f.driver.Contacts() {
		saved.Contacts = append(saved.Contacts, savedContact{c.ID, c.Addr})
	}
	f.mu.Unlock()
	if len(saved.Contacts) == 0 {
		return
	}
	data, err := json.Marshal(saved)
	if err == nil {
		err = maybe.WriteFile(f.path(), data, 0o600)
	}
	if err != nil {
		f.log.Warn("cannot save contacts", zap.Error(err))
	}
}
