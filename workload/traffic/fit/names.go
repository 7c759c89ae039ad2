package fit

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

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
}

func (c *categoryNames) of(text string) (string, error) {
	if text == "" {
		return "", errors.New("the category is blank")
	}
	text = strings.ToLower(text)
	if name, seen := c.byText[text]; seen {
		return name, nil
	}
	numbered := fmt.Sprintf("category_%d", len(c.taken)+1)
	name := plainName(text, numbered)
	switch {
	case slices.Contains(loginWords, name):
		name = login
	case slices.Contains(logoutWords, name):
		name = logout
	case len(c.taken) == traffic.MaxCategories:
		return "", fmt.Errorf("%.60q is one category more than the limit of %d: group the events first", text, traffic.MaxCategories)
	case slices.Contains(c.taken, name):
		name = numbered
		fallthrough
	default:
		c.taken = append(c.taken, name)
	}
	c.byText[text] = name
	return name, nil
}
