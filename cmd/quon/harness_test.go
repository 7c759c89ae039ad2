package main

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// runQuon runs a command line to its end.
func runQuon(ctx context.Context, args ...string) (status int, stdout, stderr string) {
	return runUntil(ctx, "", args...)
}

// runUntil interrupts the command once it has printed or logged cue. An empty cue never comes.
func runUntil(ctx context.Context, cue string, args ...string) (status int, stdout, stderr string) {
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	out, log := &cueWriter{cue: cue, interrupt: interrupt}, &cueWriter{cue: cue, interrupt: interrupt}
	status = run(ctx, args, out, log)
	return status, out.text.String(), log.text.String()
}

type cueWriter struct {
	text      bytes.Buffer
	cue       string
	interrupt func()
}

func (w *cueWriter) Write(text []byte) (int, error) {
	if w.cue != "" && bytes.Contains(text, []byte(w.cue)) {
		w.interrupt()
	}
	return w.text.Write(text)
}

// mustExit ends the test unless the command exits with the status.
func mustExit(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	got, stdout, stderr := runQuon(t.Context(), args...)
	if got != status {
		t.Fatalf("%v exited with %d, want %d: %s%s", args, got, status, stdout, stderr)
	}
	return stdout, stderr
}

// wantBadInput checks that the command is refused, in words that hold says.
func wantBadInput(t *testing.T, says string, args ...string) {
	t.Helper()
	if status, _, stderr := runQuon(t.Context(), args...); status != exitBadInput || !strings.Contains(stderr, says) {
		t.Errorf("%.60q gave status %d and %q; want bad input and %q", args, status, stderr, says)
	}
}

func outputOf(t *testing.T, args ...string) string {
	t.Helper()
	stdout, _ := mustExit(t, 0, args...)
	return stdout
}

func fileWith(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
