package overlay

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"
)

var update = flag.Bool("update", false, "rewrite the tables of docs/tuning.md")

const (
	tuningPage = "../../docs/tuning.md"
	pageMarker = "<!-- The rest is generated: go test ./node/overlay -run TuningPage -update -->\n"
)

func TestTuningPageIsUpToDate(t *testing.T) {
	content, err := os.ReadFile(tuningPage)
	if err != nil {
		t.Fatal(err)
	}
	intro, tables, found := strings.Cut(strings.ReplaceAll(string(content), "\r", ""), pageMarker)
	if !found {
		t.Fatalf("%s lacks the line %s", tuningPage, pageMarker)
	}
	switch want := parameterTables(t) + relationList(); {
	case t.Failed() || tables == want:
	case !*update:
		t.Errorf("%s is out of date: run this test with -update", tuningPage)
	default:
		if err := os.WriteFile(tuningPage, []byte(intro+pageMarker+want), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func parameterTables(t *testing.T) string {
	var b strings.Builder
	fmt.Fprintf(&b, "\n## Parameters\n\nA number must be above 0, or may be 0 where its key has a †. It is at most %d, and a duration at most %s.\n",
		largestParam, shortDuration(longestParam))
	b.WriteString("A share is of the AoI radius, where nothing else is said. The column `paper` is empty where the presets agree.\n")
	comments := paramComments(t)
	inPaper := reflect.ValueOf(paper())
	for group, values := range reflect.ValueOf(adaptive()).Fields() {
		fmt.Fprintf(&b, "\n### %s\n\nThese %s\n\n", strings.TrimSuffix(group.Name, "Params"), comments[group.Name])
		b.WriteString("| Key | `adaptive` | `paper` | Meaning | Cost |\n|---|---|---|---|---|\n")
		for field, value := range values.Fields() {
			key := "`" + field.Tag.Get("yaml") + "`"
			if field.Tag.Get("zero") == "off" {
				key += " †"
			}
			other := ""
			if v := inPaper.FieldByName(field.Name); !v.Equal(value) {
				other = valueCell(v)
			}
			meaning, cost := meaningAndCost(t, field, comments[field.Name])
			fmt.Fprintf(&b, "| %s | %s | %s | %s | %s |\n", key, valueCell(value), other, meaning, cost)
		}
	}
	return b.String()
}

// paramComments returns the comment of each type and field in params.go, less the name that it starts with.
func paramComments(t *testing.T) map[string]string {
	file, err := parser.ParseFile(token.NewFileSet(), "params.go", nil, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	comments := map[string]string{}
	add := func(name *ast.Ident, doc *ast.CommentGroup) {
		rest, named := strings.CutPrefix(strings.Join(strings.Fields(doc.Text()), " "), name.Name)
		if !named {
			t.Fatalf("%s needs a comment that starts with its name", name)
		}
		comments[name.Name] = strings.TrimSpace(rest)
	}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.GenDecl:
			if spec, ok := node.Specs[0].(*ast.TypeSpec); ok {
				add(spec.Name, node.Doc)
			}
		case *ast.Field:
			for _, name := range node.Names {
				add(name, node.Doc)
			}
		}
	}
	return comments
}

func meaningAndCost(t *testing.T, field reflect.StructField, comment string) (meaning, cost string) {
	change := "Raising it"
	if field.Type.Kind() == reflect.Bool {
		change = "Turning it off"
	}
	meaning, cost, found := strings.Cut(comment, ". "+change+" ")
	if !found {
		t.Errorf("the comment of %s lacks a sentence that starts with %q", field.Name, change)
	}
	if rest, ok := strings.CutPrefix(meaning, "is "); ok {
		meaning = strings.ToUpper(rest[:1]) + rest[1:]
	} else if strings.HasPrefix(meaning, ",") {
		meaning = "This" + meaning
	} else {
		meaning = "It " + meaning
	}
	return meaning, change + " " + strings.TrimSuffix(cost, ".")
}

func valueCell(value reflect.Value) string {
	if d, ok := reflect.TypeAssert[time.Duration](value); ok {
		return "`" + shortDuration(d) + "`"
	}
	return fmt.Sprintf("`%v`", value)
}

var zeroUnits = regexp.MustCompile(`([hm])(0m)?0s$`)

func shortDuration(d time.Duration) string { return zeroUnits.ReplaceAllString(d.String(), "$1") }

func relationList() string {
	params := adaptive()
	var keys []string
	for _, p := range fieldsOf(&params) {
		keys = append(keys, p.key)
	}
	// A key of one word, such as pause, is a plain word where an article comes before it.
	key := regexp.MustCompile(`\b(a |the |early )?(` + strings.Join(keys, "|") + `)\b`)
	list := "\n## Relations\n\n"
	for _, r := range params.relations() {
		list += "- " + key.ReplaceAllStringFunc(r.rule, func(found string) string {
			if strings.Contains(found, " ") {
				return found
			}
			return "`" + found + "`"
		}) + ".\n"
	}
	return list
}
