package traffic

import (
	"os"
	"strings"
	"testing"
)

func TestTheManualsExampleLoadsAndEveryBuiltinIsNamed(t *testing.T) {
	manual := string(must(os.ReadFile("../../docs/traffic.md")))
	_, example, _ := strings.Cut(manual, "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	if p, err := parseText(example); err != nil || !p.Has(Client) || !p.Has(Server) {
		t.Errorf("the example gave %v", err)
	}
	for _, name := range Builtins() {
		if !strings.Contains(manual, "`"+name+"`") {
			t.Errorf("%s is not in the manual", name)
		}
	}
}
