//go:build !nolab

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestTrafficIsGeneratedFittedAndChecked(t *testing.T) {
	dir := t.TempDir()
	source, profile, page := filepath.Join(dir, "game.csv"), filepath.Join(dir, "game.yaml"), filepath.Join(dir, "check.html")
	text := outputOf(t, "traffic", "generate", "--profile", "quake3", "--direction", "server", "--match", "4", "--count", "3000", "--seed", "2")
	if !strings.HasPrefix(text, "time_s,size_bytes\n0.050000000,") || strings.Count(text, "\n") != 3001 {
		t.Fatalf("generated %.80q", text)
	}
	if err := os.WriteFile(source, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	text = outputOf(t, "traffic", "fit", source, "--json", "--out", profile)
	var fitted struct {
		Flows []struct {
			Packets int
			Size    struct{ Mean float64 } `json:"size_bytes"`
		}
	}
	if err := json.Unmarshal([]byte(text), &fitted); err != nil || fitted.Flows[0].Packets != 3000 || fitted.Flows[0].Size.Mean < 100 {
		t.Fatalf("fitted %+v, %v", fitted, err)
	}
	wantBadInput(t, "exists", "traffic", "fit", source, "--out", source)
	mustExit(t, 0, "traffic", "check", source, "--profile", profile, "--max-ks", "0.05", "--out", page)
	if content, err := os.ReadFile(page); err != nil || !strings.Contains(string(content), "game.csv against game") {
		t.Errorf("the page is missing or wrong: %v", err)
	}
	mustExit(t, exitFailure, "traffic", "check", source, "--profile", "wow", "--max-ks", "0.05")
}

func TestTrafficFlagsSayThatTimesAreGaps(t *testing.T) {
	trace := fileWith(t, "30 40 a\n20 50 b\n30 40 a\n10 50 b\n")
	wantBadInput(t, "give --gaps", "traffic", "fit", trace)
	for flag, want := range map[string]string{"--gaps": "30.0 (0.0)", "--gaps-across-flows": "50.0 (0.0)"} {
		if out := outputOf(t, "traffic", "fit", trace, flag); !strings.Contains(out, want) {
			t.Errorf("%s printed %s", flag, out)
		}
	}
}

func TestTrafficListShowsProfilesAndTheirBasis(t *testing.T) {
	for args, want := range map[string]string{
		"list": "Left 4 Dead", "list hl2cs": "server.markov      published", "list wow --yaml": "name: wow", "list pvp --json": `"deadline_s": 0.15`,
	} {
		if out := outputOf(t, strings.Fields("traffic "+args)...); !strings.Contains(out, want) {
			t.Errorf("%s printed %s", args, out)
		}
	}
}

func TestTrafficSinkRecordsWhatSendSends(t *testing.T) {
	ctx, interrupt := context.WithTimeout(t.Context(), time.Minute)
	defer interrupt()
	var received strings.Builder
	logReader, log := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- run(ctx, []string{"traffic", "sink", "--listen", "127.0.0.1:0"}, &received, log)
		log.Close()
	}()
	line, _ := bufio.NewReader(logReader).ReadString('\n')
	logReader.Close()
	target := strings.TrimSpace(strings.TrimPrefix(line, "listening on udp"))
	sent := outputOf(t, "traffic", "send", "--to", target, "--profile", "quake3", "--direction", "server", "--duration", "500ms")
	interrupt()
	if <-status != 0 || !strings.HasPrefix(sent, "sent 10 messages") ||
		!strings.HasPrefix(received.String(), "time_s,size_bytes,client\n") || !strings.Contains(received.String(), ",127.0.0.1:") {
		t.Errorf("%s, and received %q", sent, &received)
	}
}

func TestTrafficMistakesAreBadInput(t *testing.T) {
	for args, want := range map[string]string{
		"lsit":                                  "unknown command",
		"generate":                              `"profile" not set`,
		"generate --profile doom":               "neither a file nor one of",
		"generate --profile wow --count -1":     "--count must be",
		"generate --profile wow --direction up": "neither client nor server",
		"generate --profile hldm --match 4":     "needs --direction server",
		"fit missing.pcap":                      "missing.pcap",
		"fit missing.pcap --time-unit weeks":    "time unit",
		"send --profile wow --to 127.0.0.1":     "not HOST:PORT",
		"sink --transport sctp":                 "neither udp nor tcp",
	} {
		wantBadInput(t, want, strings.Fields("traffic "+args)...)
	}
}
