package main

import (
	"encoding/json"
	"runtime"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestEveryHelpHasAnExample(t *testing.T) {
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		path := cmd.CommandPath()
		_, examples, _ := strings.Cut(outputOf(t, append(strings.Fields(path)[1:], "--help")...), "\nExamples:\n")
		if examples, _, _ = strings.Cut(examples, "\nFlags:\n"); !strings.Contains(examples, path) {
			t.Errorf("%s --help has no example of the command", path)
		}
		for _, child := range cmd.Commands() {
			if !child.Hidden {
				check(child)
			}
		}
	}
	root := newRootCommand(func() {})
	addBuiltinCommands(root)
	check(root)
}

func TestShellCompletion(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		if !strings.Contains(outputOf(t, "completion", shell), cobra.ShellCompRequestCmd) {
			t.Errorf("the script for %s never asks quon for completions", shell)
		}
	}
	for typed, want := range map[string]string{"doc": "doctor", "node --jo": "--join", "observe --ht": "--http"} {
		if got := outputOf(t, append([]string{cobra.ShellCompRequestCmd}, strings.Fields(typed)...)...); !strings.HasPrefix(got, want+"\t") {
			t.Errorf("%q completes to %q, want %s", typed, got, want)
		}
	}
}

func TestVersionSaysTheSameAsTextAndJSON(t *testing.T) {
	var b versionJSON
	if err := json.Unmarshal([]byte(outputOf(t, "version", "--json")), &b); err != nil || b.Version == "" || b.Go != runtime.Version() {
		t.Fatalf("%+v, %v", b, err)
	}
	if got, want := outputOf(t, "version"), "quon "+b.Version+" "+b.Go+" "+runtime.GOOS+"/"+runtime.GOARCH+"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
