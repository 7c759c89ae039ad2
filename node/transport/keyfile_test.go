package transport

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// storedKey writes a key as released versions store it: PKCS #8 in PEM, here spelt out without the code under test.
func storedKey(t *testing.T, mode os.FileMode) (string, ed25519.PrivateKey) {
	seed := bytes.Repeat([]byte{7}, ed25519.SeedSize)
	header, err := hex.DecodeString("302e020100300506032b657004220420")
	if err != nil {
		t.Fatal(err)
	}
	const label = "PRIVATE KEY-----\n"
	text := "-----BEGIN " + label + base64.StdEncoding.EncodeToString(append(header, seed...)) + "\n-----END " + label
	path := filepath.Join(t.TempDir(), "identity")
	if err := os.WriteFile(path, []byte(text), mode); err != nil {
		t.Fatal(err)
	}
	return path, ed25519.NewKeyFromSeed(seed)
}

func TestAStoredKeyOpensForOneClaimAtATimeAndNothingIsWritten(t *testing.T) {
	path, want := storedKey(t, 0o400)
	for range 2 {
		key, release, err := ClaimKey(path)
		if err != nil || !want.Equal(key) {
			t.Fatalf("the key is another, or gave %v", err)
		}
		if _, _, err := ClaimKey(path); !errors.Is(err, ErrKeyInUse) || !strings.Contains(err.Error(), path) {
			t.Errorf("a second claim gave %v", err)
		}
		if files, err := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
			t.Errorf("a read-only directory could not hold %v (%v)", files, err)
		}
		if err := release(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAClaimOnACorruptKeyFailsAndHoldsNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "identity")
	if err := os.WriteFile(path, []byte("my notes"), 0o600); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if _, _, err := ClaimKey(path); err == nil || !strings.Contains(err.Error(), "PEM") {
			t.Errorf("got %v", err)
		}
	}
}
