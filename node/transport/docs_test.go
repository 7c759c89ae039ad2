package transport

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

// testsUnder returns the names of the tests and fuzz targets in a tree.
func testsUnder(t *testing.T, tree fs.FS) map[string]bool {
	t.Helper()
	declaration := regexp.MustCompile(`(?m)^func ((?:Test|Fuzz)\w+)\(`)
	names := map[string]bool{}
	err := fs.WalkDir(tree, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(tree, path)
		for _, match := range declaration.FindAllSubmatch(source, -1) {
			names[string(match[1])] = true
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func TestEveryRowOfTheSecurityPageNamesTestsThatExist(t *testing.T) {
	page, err := os.ReadFile("../../docs/security.md")
	if err != nil {
		t.Fatal(err)
	}
	exists := testsUnder(t, os.DirFS("../.."))
	testName := regexp.MustCompile("`((?:Test|Fuzz)\\w+)`")
	bodies := regexp.MustCompile(`(?m)^\|-.*\n((?:\|.*\n)+)`).FindAllStringSubmatch(string(page), -1)
	if len(bodies) == 0 {
		t.Fatal("the page has no tables")
	}
	for _, body := range bodies {
		for row := range strings.Lines(body[1]) {
			named := testName.FindAllStringSubmatch(row, -1)
			if len(named) == 0 {
				t.Errorf("this row names no test: %s", row)
			}
			for _, name := range named {
				if !exists[name[1]] {
					t.Errorf("there is no %s under node/", name[1])
				}
			}
		}
	}
}
