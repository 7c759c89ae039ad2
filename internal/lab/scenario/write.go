package scenario

import (
	"fmt"
	"strconv"
	"strings"
)

// YAML returns a file that Load reads as the same scenario. It spells out every default that is not zero.
func (s *Scenario) YAML() string {
	var b strings.Builder
	previous, unset := "", new(Scenario).keys()
	for i, k := range s.keys() {
		if k.text() == unset[i].text() && k.text() == Default().keys()[i].text() {
			continue
		}
		section, name, nested := strings.Cut(k.name, ".")
		if !nested {
			fmt.Fprintf(&b, "%s: %s\n", k.name, quoted(k.text()))
			continue
		}
		if section != previous {
			fmt.Fprintf(&b, "%s:\n", section)
		}
		previous = section
		fmt.Fprintf(&b, "  %s: %s\n", name, quoted(k.text()))
	}
	s.writeTuning(&b)
	if len(s.Events) > 0 {
		b.WriteString(eventsKey + ":\n")
	}
	for _, e := range s.Events {
		fmt.Fprintf(&b, "  - {at: %s, %s: %s", FormatDuration(e.At), e.Kind, formatNumber(e.Share))
		if e.For > 0 {
			fmt.Fprintf(&b, ", for: %s", FormatDuration(e.For))
		}
		b.WriteString("}\n")
	}
	return b.String()
}

// quoted leaves numbers and plain words bare.
func quoted(text string) string {
	if text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789.-") == "" {
		return text
	}
	return strconv.Quote(text)
}
