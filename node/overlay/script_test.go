package overlay

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"github.com/quon/quon/node/protocol"
	"github.com/quon/quon/node/wire"
)

// TestScripts plays the stories in testdata. After a change of behaviour, update them and read the diff:
//
//	go test ./node/overlay -run TestScripts -rewrite
//
// A script is a row of scenes. Each has a heading, then commands (see command.do), then ---- and what they print.
//
//	play                        prints only what the commands do
//	trace [by=] [of=] [only=]   also prints the decisions by these players, of these peers, with these actions
//	      [with=]               adds any of time, distance and silence, which few stories depend on
//
// What an application gets is traced too, as the actions got, undelivered, isolated and connected.
// A script runs in the adaptive preset, and in paper too if it has the line "# This holds in both presets."
func TestScripts(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		play := func(t *testing.T, m *mesh) {
			s := &script{mesh: m, byName: map[string]*player{}}
			datadriven.RunTest(t, path, s.play)
		}
		if strings.Contains(readFile(t, path), "# This holds in both presets.\n") {
			inBothPresets(t, play)
		} else {
			play(t, newMesh(t, Adaptive))
		}
	})
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// script is a mesh whose players have names.
type script struct {
	*mesh
	byName map[string]*player
	scene  *datadriven.TestData
	began  time.Duration
	output strings.Builder
}

// idOf makes IDs that are in the order of their names.
func idOf(name string) (id wire.ID) {
	copy(id[:], name)
	return id
}

func nameOf(id wire.ID) string { return string(bytes.TrimRight(id[:], "\x00")) }

func (s *script) play(t *testing.T, scene *datadriven.TestData) string {
	if scene.Cmd != "play" && scene.Cmd != "trace" {
		scene.Fatalf(t, "a scene starts with play or trace")
	}
	for _, arg := range scene.CmdArgs {
		if !slices.Contains([]string{"by", "of", "only", "with"}, arg.Key) {
			scene.Fatalf(t, "%s is no filter", arg.Key)
		}
	}
	s.scene = scene
	s.began = s.now
	s.output.Reset()
	for line := range strings.Lines(scene.Input) {
		verb, args, err := datadriven.ParseLine(line)
		if err != nil {
			scene.Fatalf(t, "%v", err)
		}
		c := &command{script: s, verb: verb, args: args}
		c.do()
		if len(c.args) > 0 {
			scene.Fatalf(t, "%s does not take %v", verb, c.args)
		}
	}
	return s.output.String()
}

func (s *script) printf(format string, args ...any) { fmt.Fprintf(&s.output, format+"\n", args...) }

func (s *script) passes(filter, value string) bool {
	arg, given := s.scene.Arg(filter)
	return !given || slices.Contains(arg.Vals, value)
}

func (s *script) shows(detail string) bool { return s.scene.HasArg("with") && s.passes("with", detail) }

// trace prints one line, if the scene's filters pass it.
func (s *script) trace(by, action, peer, rest string) {
	if s.scene.Cmd != "trace" || !s.passes("by", by) || !s.passes("of", peer) || !s.passes("only", action) {
		return
	}
	if s.shows("time") {
		fmt.Fprintf(&s.output, "%5.2fs  ", (s.now - s.began).Seconds())
	}
	s.printf("%s", strings.TrimSpace(fmt.Sprintf("%s: %-13s %s  %s", by, action, peer, rest)))
}

func (s *script) traceDecision(by string, d protocol.Decision) {
	line := d.Line(nameOf)
	var details []string
	if d.Action == protocol.RolesChanged {
		details = append(details, "now "+spell(d.Roles))
	}
	if d.Action == protocol.Forwarded {
		details = append(details, "for "+line.Source)
	} else if line.Source != "" && line.Source != line.Peer {
		details = append(details, "reported by "+line.Source)
	}
	if line.Distance != nil && s.shows("distance") {
		details = append(details, fmt.Sprintf("%.0f m away", *line.Distance))
	}
	if line.Silence != nil && s.shows("silence") {
		details = append(details, fmt.Sprintf("silent for %.0f s", *line.Silence))
	}
	rest := "because " + string(d.Cause)
	if len(details) > 0 {
		rest += " (" + strings.Join(details, ", ") + ")"
	}
	s.trace(by, string(d.Action), line.Peer, rest)
}

func (s *script) traceEvent(by string, e protocol.Event) {
	switch {
	case e.Kind == protocol.Message && e.Far:
		s.trace(by, "got", nameOf(e.Peer), fmt.Sprintf("%.20q, marked far", e.Data))
	case e.Kind == protocol.Message:
		s.trace(by, "got", nameOf(e.Peer), fmt.Sprintf("%.20q", e.Data))
	case e.Kind == protocol.Undelivered:
		s.trace(by, "undelivered", nameOf(e.Peer), fmt.Sprint(e.Missed))
	case e.Kind == protocol.Isolated:
		s.trace(by, "isolated", "", "")
	case e.Kind == protocol.Connected:
		s.trace(by, "connected", "", "")
	}
}

func spell(roles wire.Roles) string {
	if roles == 0 {
		return "none"
	}
	return strings.Join(roles.Names(), "+")
}
