//go:build unix

package main

import (
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/quon/quon/internal/daemon"
	"github.com/quon/quon/node/api"
)

type nodeProcess struct {
	daemon.Addresses
	*exec.Cmd
}

func startNodeProcess(t *testing.T, args ...string) nodeProcess {
	own := []string{"-test.run=^" + t.Name() + "$", "--"}
	quiet := []string{"--json", "--mobility", "none", "--position", "50,50", "--log-level", "warn"}
	p := nodeProcess{Cmd: exec.CommandContext(t.Context(), os.Args[0], slices.Concat(own, nodeOnLoopback, quiet, args)...)}
	p.Stderr = os.Stderr
	stdout, _ := p.StdoutPipe()
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Wait() })
	if err := json.NewDecoder(stdout).Decode(&p.Addresses); err != nil {
		t.Fatal(err)
	}
	return p
}

// awaitNeighbors waits until the process is healthy and has exactly the others as neighbours.
func (p nodeProcess) awaitNeighbors(t *testing.T, others ...nodeProcess) {
	t.Helper()
	var state api.State
	for tick, deadline := time.Tick(50*time.Millisecond), time.Now().Add(time.Minute); time.Now().Before(deadline); <-tick {
		response, err := http.Get("http://" + p.HTTP + "/v1/state")
		if err != nil {
			t.Fatal(err)
		}
		_ = json.NewDecoder(response.Body).Decode(&state)
		response.Body.Close()
		missing := func(other nodeProcess) bool {
			return !slices.ContainsFunc(state.Neighbors, func(n api.Neighbor) bool { return n.ID == other.ID })
		}
		if len(state.Neighbors) == len(others) && !slices.ContainsFunc(others, missing) && p.health(t) == 0 {
			return
		}
	}
	t.Fatalf("want %d neighbours, have %+v", len(others), state.Neighbors)
}

func (p nodeProcess) health(t *testing.T) int {
	status, _, _ := runQuon(t.Context(), "health", "--ready", "--http", p.HTTP)
	return status
}

// beQuon makes the test binary quon, if startNodeProcess has started it.
func beQuon() {
	if args := flag.Args(); len(args) > 0 {
		os.Args = append(os.Args[:1], args...)
		main()
	}
}

func TestAHangupEndsAProcessGracefully(t *testing.T) {
	beQuon()
	// A handler here gives children the default action, even if the tests run under nohup.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	defer signal.Reset(syscall.SIGHUP)
	stays := startNodeProcess(t)
	goes := startNodeProcess(t, "--join", stays.Join)
	stays.awaitNeighbors(t, goes)
	ended := make(chan error, 1)
	go func() { ended <- goes.Wait() }()
	// A closing terminal and its shell each send one, so a second must not cut the goodbye short.
	for again := time.Tick(time.Millisecond); goes.Process.Signal(syscall.SIGHUP) == nil; {
		<-again
	}
	if err := <-ended; err != nil {
		t.Errorf("after SIGHUP: %v", err)
	}
	stays.awaitNeighbors(t)
}

func TestAProcessUnderNohupOutlivesAHangup(t *testing.T) {
	beQuon()
	signal.Ignore(syscall.SIGHUP)
	defer signal.Reset(syscall.SIGHUP)
	stays := startNodeProcess(t)
	if err := stays.Process.Signal(syscall.SIGHUP); err != nil {
		t.Fatal(err)
	}
	stays.awaitNeighbors(t, startNodeProcess(t, "--join", stays.Join))
}

func TestProcessesFindEachOtherFromOneAddressAndOutliveTheFirst(t *testing.T) {
	beQuon()
	t.Parallel()
	first := startNodeProcess(t)
	second, third := startNodeProcess(t, "--join", first.Join), startNodeProcess(t, "--join", first.Join)
	second.awaitNeighbors(t, first, third)

	_ = first.Process.Kill()
	second.awaitNeighbors(t, third)
	if status := first.health(t); status != exitFailure {
		t.Errorf("the health check of a dead process exits with %d", status)
	}
	late := startNodeProcess(t, "--join", third.Join)
	second.awaitNeighbors(t, third, late)

	_ = third.Process.Signal(syscall.SIGTERM)
	if err := third.Wait(); err != nil {
		t.Errorf("after SIGTERM: %v", err)
	}
	second.awaitNeighbors(t, late)
}
