package main

import "github.com/spf13/cobra"

// builtinExamples are for the commands that cobra adds, by name.
var builtinExamples = map[string]string{
	"help":       "  quon help node",
	"completion": "  source <(quon completion bash)",
	"bash":       "  source <(quon completion bash)",
	"zsh":        "  source <(quon completion zsh)",
	"fish":       "  quon completion fish | source",
	"powershell": "  quon completion powershell | Out-String | Invoke-Expression",
}

// addBuiltinCommands adds help and completion. It must follow SetOut, because completion keeps the writer it finds.
func addBuiltinCommands(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	addExamples(root)
}

func addExamples(cmd *cobra.Command) {
	if cmd.Example == "" {
		cmd.Example = builtinExamples[cmd.Name()]
	}
	for _, child := range cmd.Commands() {
		addExamples(child)
	}
}
