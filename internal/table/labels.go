package table

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// LabelKey is the same for labels that differ only in case, spacing, a final full stop or how their letters are encoded.
func LabelKey(label string) string {
	label = strings.Join(strings.Fields(label), " ")
	return strings.ToLower(norm.NFKC.String(strings.TrimSuffix(label, ".")))
}

// ListLabels quotes the first few labels, for a message.
func ListLabels(labels []string) string {
	const most = 5
	var quoted []string
	for _, label := range labels[:min(len(labels), most)] {
		quoted = append(quoted, fmt.Sprintf("%.60q", label))
	}
	list := strings.Join(quoted, ", ")
	if len(labels) > most {
		list += fmt.Sprintf(" and %d more", len(labels)-most)
	}
	return list
}

// IsLabel tells a word from a number, a time and a missing value.
func IsLabel(cell string) bool { return !isValue(cell) && !isBlank(cell) }
