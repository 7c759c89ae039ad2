package overlay

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/quon/quon/node/protocol"
)

// wordsOf lists the values of the constants of a type in the trace's source.
func wordsOf(t *testing.T, typeName string) (words []string) {
	file, err := parser.ParseFile(token.NewFileSet(), "../protocol/trace.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.ValueSpec); ok && spec.Type.(*ast.Ident).Name == typeName {
			word, err := strconv.Unquote(spec.Values[0].(*ast.BasicLit).Value)
			if err != nil {
				t.Fatal(err)
			}
			words = append(words, word)
		}
	}
	if len(words) == 0 {
		t.Fatalf("there is no %s", typeName)
	}
	return words
}

// traceLine matches a decision as a script prints it, with its action and its cause.
var traceLine = regexp.MustCompile(`(?m)^\w+: ([a-z ]+?) +(?:\w+  )?because ([^(\n]+?)(?: \(.*)?$`)

// scriptedDecisions lists the actions and causes that the scripts expect, and so that TestScripts sees.
func scriptedDecisions(t *testing.T) (all []protocol.Decision) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		for _, match := range traceLine.FindAllStringSubmatch(readFile(t, path), -1) {
			all = append(all, protocol.Decision{Action: protocol.Action(match[1]), Cause: protocol.Cause(match[2])})
		}
	}
	return all
}

func TestEveryActionAndCauseIsInSomeScript(t *testing.T) {
	seen := map[string]bool{}
	for _, d := range scriptedDecisions(t) {
		seen[string(d.Action)] = true
		seen[string(d.Cause)] = true
	}
	for _, word := range append(wordsOf(t, "Action"), wordsOf(t, "Cause")...) {
		if !seen[word] {
			t.Errorf("no script shows %q", word)
		}
	}
}

func TestAnOverlayWithNoTraceAllocatesNothingForIt(t *testing.T) {
	s := newSteady(1)
	p := s.conns[0].peer
	r := new(route)
	allocations := testing.AllocsPerRun(10, func() {
		p.heldBack = nil
		s.trace.note(protocol.Dropped, p, protocol.NoPacket)
		s.trace.noteHeldBack(p, protocol.Overloaded)
		s.trace.noteForward(r, p)
	})
	if allocations > 0 || s.interest.traced != nil {
		t.Errorf("%v allocations, and the roles of %d peers are kept", allocations, len(s.interest.traced))
	}
}
