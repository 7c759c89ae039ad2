//go:build unix

package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestASecondProcessWithOneIdentityIsRefusedUntilTheFirstCrashes(t *testing.T) {
	beQuon()
	key := filepath.Join(t.TempDir(), "key")
	first := startNodeProcess(t, "--identity", key)
	if status, _, stderr := runNode(t, "--identity", key); status != exitBadInput || !strings.Contains(stderr, "another running node") {
		t.Errorf("status %d: %s", status, stderr)
	}
	_ = first.Process.Kill()
	_ = first.Wait()
	if status, stdout, stderr := runNode(t, "--identity", key); status != 0 || !strings.Contains(stdout, first.ID.String()) {
		t.Errorf("after the crash, status %d: %s%s", status, stdout, stderr)
	}
}
