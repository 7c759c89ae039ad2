package trace

import (
	"fmt"
	"slices"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/quon/quon/internal/table"
)

// Names reads the names of players or hosts, and spells those that differ only in case as the first of them.
// The zero Names is ready to use.
type Names struct {
	// Note is empty unless two spellings were taken as one.
	Note string

	byText, byFold map[string]string
}

// Read returns a column's names, or nil if it has none. A blank among names is an error, because it may stand for the
// name above it as well as for somebody else.
func (n *Names) Read(t *table.Table, column table.Column) ([]string, error) {
	names := column.Texts()
	if !slices.ContainsFunc(names, func(name string) bool { return name != "" }) {
		return nil, nil
	}
	for i, name := range names {
		if name == "" {
			return nil, t.Errorf(i, "%.60s is blank: name one in every row", column.Name())
		}
		names[i] = n.spelling(name)
	}
	return names, nil
}

func (n *Names) spelling(name string) string {
	if first, seen := n.byText[name]; seen {
		return first
	}
	if n.byText == nil {
		n.byText = map[string]string{}
		n.byFold = map[string]string{}
	}
	folded := cases.Fold().String(norm.NFKC.String(name)) // NFKC narrows full-width letters
	first, seen := n.byFold[folded]
	if !seen {
		first = name
		n.byFold[folded] = name
	} else if n.Note == "" {
		n.Note = fmt.Sprintf("names that differ only in case, such as %.60q and %.60q, are taken as one", first, name)
	}
	n.byText[name] = first
	return first
}
