package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/quon/quon/node"
)

func TestTheChaserCatchesACorneredPlayer(t *testing.T) {
	enter := func(at node.Point, join ...string) *game {
		n, err := node.Start(node.Config{
			Listen: "127.0.0.1:0", Join: join, World: fieldSize, AoI: sight, Position: &at, Meta: map[string]string{"name": "p"},
		})
		if err != nil || n.WaitReady(t.Context()) != nil {
			t.Fatalf("cannot join: %v", err)
		}
		t.Cleanup(n.Kill)
		return newGame(n, t.Logf)
	}
	chaser := enter(node.Point{X: 4, Y: 4})
	prey := enter(node.Point{}, chaser.node.Addr())
	if err := chaser.become(true, time.Now().Add(-headStart)); err != nil {
		t.Fatal(err)
	}
	for frames, deadline := time.Tick(20*time.Millisecond), time.Now().Add(time.Minute); chaser.it || !prey.it; {
		if now := <-frames; chaser.frame(now) != nil || prey.frame(now) != nil || now.After(deadline) {
			t.Fatal("nobody was tagged")
		}
	}
}

func TestManualQuotesThisGame(t *testing.T) {
	var text [3]string
	for i, path := range []string{"../../docs/embedding.md", "main.go", "game.go"} {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		text[i] = string(content)
	}
	quotes := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(text[0], -1)
	if len(quotes) == 0 {
		t.Fatal("docs/embedding.md quotes no code")
	}
	for _, quote := range quotes {
		for line := range strings.Lines(quote[1]) {
			if !strings.Contains(text[1]+text[2], strings.TrimSpace(line)) {
				t.Errorf("docs/embedding.md has a line that the game has not: %s", line)
			}
		}
	}
}
