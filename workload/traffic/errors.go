package traffic

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// keyError is a mistake under a key, which parse turns into a line number.
type keyError struct {
	path []string
	err  error
}

func (e *keyError) Error() string { return strings.Join(e.path, ".") + ": " + e.err.Error() }

// under places err below a key. It keeps nil.
func under(key string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*keyError](err); ok {
		return &keyError{append([]string{key}, inner.path...), inner.err}
	}
	return &keyError{[]string{key}, err}
}

func badKey(key, format string, args ...any) error { return under(key, fmt.Errorf(format, args...)) }

// lineOf follows path as far as the file goes.
func lineOf(node *yaml.Node, path []string) int {
	line := node.Line
	for _, key := range path {
		parent := node
		for i, child := range parent.Content {
			if parent.Kind == yaml.SequenceNode && key == strconv.Itoa(i+1) {
				node, line = child, child.Line
			} else if parent.Kind == yaml.MappingNode && i%2 == 0 && child.Value == key {
				node, line = parent.Content[i+1], child.Line
			}
		}
	}
	return line
}

var (
	unknownKey = regexp.MustCompile(`field (.*) not found in type .*`)
	wrongType  = regexp.MustCompile(`cannot unmarshal !!(\w+)(.*) into (.*)`)
	typeNames  = map[string]string{
		"float64": "a number (decimals take a point)", "int": "a whole number", "bool": "true or false",
		"string": "text", "time.Duration": "a duration with its unit, such as 250ms",
	}
)

// plainError words the decoder's first complaint without Go's type names.
func plainError(err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	message = strings.Replace(message, "cannot start any token", "cannot start any token, such as a tab: indent with spaces", 1)
	if list, ok := errors.AsType[*yaml.TypeError](err); ok {
		message = unknownKey.ReplaceAllString(list.Errors[0], `unknown key "$1"`)
	}
	if m := wrongType.FindStringSubmatch(message); m != nil {
		if wanted, ok := typeNames[m[3]]; ok {
			return errors.New(strings.Replace(message, m[0], "the value"+m[2]+" should be "+wanted, 1))
		}
		return errors.New(strings.Replace(message, m[0], "the value"+m[2]+" has the wrong form for its key", 1))
	}
	return errors.New(message)
}

var textForValue = regexp.MustCompile("^line (\\d+): cannot unmarshal !!str `(.*?)(?:\\.\\.\\.)?` into (?:float64|int|bool)$")

// quotedError is nil unless the decoder's first complaint is of a value that would do without its quotes.
func quotedError(root *yaml.Node, err error) error {
	list, ok := errors.AsType[*yaml.TypeError](err)
	if !ok {
		return nil
	}
	m := textForValue.FindStringSubmatch(list.Errors[0])
	if m == nil {
		return nil
	}
	for nodes := []*yaml.Node{root}; len(nodes) > 0; nodes = append(nodes[1:], nodes[0].Content...) {
		node := nodes[0]
		if strconv.Itoa(node.Line) != m[1] || !strings.HasPrefix(node.Value, m[2]) || node.Tag != "!!str" {
			continue
		}
		bare := yaml.Node{Kind: yaml.ScalarNode, Value: node.Value}
		if tag := bare.ShortTag(); tag == "!!int" || tag == "!!float" || tag == "!!bool" {
			return fmt.Errorf("line %d: write %.60s without quotes, which make it text", node.Line, node.Value)
		}
	}
	return nil
}

// pasteHint names what copying from a page has left in a profile, which the decoder's words would not.
func pasteHint(text string) string {
	for i, line := range strings.Split(text, "\n") {
		switch {
		case strings.HasPrefix(line, "```"):
			return fmt.Sprintf("; line %d is a Markdown fence: remove it", i+1)
		case strings.Contains(line, "\u00a0"):
			return fmt.Sprintf("; line %d holds a no-break space, which YAML does not take for a space", i+1)
		}
	}
	return ""
}
