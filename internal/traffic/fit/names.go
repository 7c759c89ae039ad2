package fit

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/quon/quon/workload/traffic"
)

var notForNames = regexp.MustCompile(`[^a-z0-9]+`)

// plainName makes a name that a profile accepts out of any text, or returns fallback if nothing is left.
func plainName(text, fallback string) string {
	const longest = 32
	name := strings.Trim(notForNames.ReplaceAllString(strings.ToLower(text), "_"), "_")
	if name == "" {
		return fallback
	}
	return name[:min(len(name), longest)]
}

// categoryNames gives each category of a log a name that a profile accepts.
type categoryNames struct {
	byText map[string]string
	taken  []string
	// notes tell of the names that the log's writer would not expect.
	notes []string
}

func (c *categoryNames) of(text string) (string, error) {
	if text == "" {
		return "", errors.New("the category is blank")
	}
	text = strings.ToLower(norm.NFKC.String(text))
	if name, seen := c.byText[text]; seen {
		return name, nil
	}
	numbered := fmt.Sprintf("category_%d", len(c.taken)+1)
	name := plainName(text, numbered)
	switch {
	case slices.Contains(loginWords, name):
		c.noteWord(name, "login")
		name = login
	case slices.Contains(logoutWords, name):
		c.noteWord(name, "logout")
		name = logout
	case len(c.taken) == traffic.MaxCategories:
		return "", fmt.Errorf("%.60q is one category more than the limit of %d: group the events first", text, traffic.MaxCategories)
	case slices.Contains(c.taken, name):
		name = numbered
		fallthrough
	default:
		c.taken = append(c.taken, name)
	}
	if name == numbered {
		c.notes = append(c.notes, fmt.Sprintf("category %.60q is named %s in the profile", text, name))
	}
	c.byText[text] = name
	return name, nil
}

// noteWord tells of a word such as "left", which a game may mean otherwise.
func (c *categoryNames) noteWord(word, meaning string) {
	note := fmt.Sprintf("the event %q is taken as a %s", word, meaning)
	if word != meaning && !slices.Contains(c.notes, note) {
		c.notes = append(c.notes, note)
	}
}
