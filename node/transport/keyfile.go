package transport

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const maxKeyFile = 4 << 10

// ErrKeyInUse means that a running node, in this process or another, has claimed the identity file.
var ErrKeyInUse = errors.New("another running node uses it; stop that node, or give this one a file of its own")

// ClaimKey is LoadOrCreateKey for a node that is to run: until release is called or the process ends, however it ends,
// other claims fail with ErrKeyInUse. The lock is on the file itself, so its directory may be read-only.
func ClaimKey(path string) (key ed25519.PrivateKey, release func() error, err error) {
	// On Windows a lock also bars reading. So this comes first, and if it fails, a lock may be the cause.
	key, loadErr := LoadOrCreateKey(path)
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	locked, err := lock.TryLock()
	switch {
	case err == nil && !locked:
		return nil, nil, fmt.Errorf("identity file %s: %w", path, ErrKeyInUse)
	case loadErr != nil:
		return nil, nil, errors.Join(loadErr, lock.Unlock())
	case err != nil:
		return nil, nil, fmt.Errorf("identity file %s cannot be locked; keep it on a local disk: %w", path, err)
	}
	return key, lock.Unlock, nil
}

// LoadOrCreateKey reads the identity in the PEM file at path, or makes one and saves it there with
// mode 0600. It never overwrites a file.
func LoadOrCreateKey(path string) (ed25519.PrivateKey, error) {
	key, err := loadKey(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = createKey(path); err == nil {
			key, err = loadKey(path)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("identity file %s: %w", path, err)
	}
	return key, nil
}

func newKey() ed25519.PrivateKey {
	_, key, _ := ed25519.GenerateKey(nil) // crypto/rand never fails
	return key
}

func loadKey(path string) (ed25519.PrivateKey, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxKeyFile))
	if err != nil {
		return nil, err
	}
	if block, _ := pem.Decode(bytes.TrimPrefix(text, []byte("\uFEFF"))); block != nil {
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if key, ok := parsed.(ed25519.PrivateKey); ok {
			return key, nil
		}
	}
	return nil, errors.New("not an Ed25519 private key in PEM form; restore it, or move it away to get a new identity")
}

// createKey makes a key file unless another process is first. They take turns by a lock, because a rename overwrites
// and FAT has no hard links.
func createKey(path string) (err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	turn := flock.New(path + ".lock")
	if err := turn.Lock(); err != nil {
		return err
	}
	if _, err = os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		err = saveKey(path, newKey())
	}
	if err := errors.Join(err, turn.Unlock()); err != nil {
		return err
	}
	// Once the key exists nobody writes, so the lock's file may go. If another process has it open, that one removes it.
	_ = os.Remove(turn.Path())
	return nil
}

// saveKey leaves a whole file or none.
func saveKey(path string, key ed25519.PrivateKey) error {
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".identity-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	if err := errors.Join(pem.Encode(f, &pem.Block{Type: "PRIVATE KEY", Bytes: der}), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
