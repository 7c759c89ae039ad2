package overlay

import (
	"regexp"
	"strings"
	"testing"

	"github.com/quon/quon/node/protocol"
)

const protocolPage = "../../docs/protocol.md"

func TestTheProtocolPageQuotesItsScripts(t *testing.T) {
	quotes := regexp.MustCompile("(?s)<!-- from (\\S+) -->\n```text\n(.*?)```").FindAllStringSubmatch(readFile(t, protocolPage), -1)
	if len(quotes) == 0 {
		t.Fatal("it quotes none")
	}
	for _, quote := range quotes {
		if !strings.Contains(readFile(t, "testdata/"+quote[1]), "\n"+quote[2]) {
			t.Errorf("%s does not have:\n%s", quote[1], quote[2])
		}
	}
}

func TestTheProtocolPageNamesOnlyKeysAndScriptsThatExist(t *testing.T) {
	page := readFile(t, protocolPage)
	tuning := readFile(t, "../../docs/tuning.md")
	for _, key := range regexp.MustCompile("`[a-z]+(_[a-z]{2,})+`").FindAllString(page, -1) {
		if !strings.Contains(tuning, key) {
			t.Errorf("%s is no parameter", key)
		}
	}
	for _, name := range regexp.MustCompile(`\w+\.txt`).FindAllString(page, -1) {
		readFile(t, "testdata/"+name)
	}
}

func TestTheProtocolPageExplainsEveryDropAndHeldBackDial(t *testing.T) {
	page := readFile(t, protocolPage)
	for _, d := range scriptedDecisions(t) {
		if (d.Action == protocol.Dropped || d.Action == protocol.HeldBack) && !strings.Contains(page, "| "+string(d.Cause)+" |") {
			t.Errorf("it has no row for %s because %s", d.Action, d.Cause)
		}
	}
}
