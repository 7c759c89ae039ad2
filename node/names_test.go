package node

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A game needs no import but this package, so each type of an inner one has a name here.
func TestTheAPINamesEveryTypeThatItShows(t *testing.T) {
	names, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	files := token.NewFileSet()
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(files, name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		ast.FileExports(file)
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				return n.Recv == nil || isExported(n.Recv.List[0].Type)
			case *ast.TypeSpec:
				return !n.Assign.IsValid()
			case *ast.BlockStmt, *ast.ValueSpec:
				return false
			case *ast.SelectorExpr:
				if from := n.X.(*ast.Ident).Name; slices.Contains([]string{"geom", "overlay", "protocol", "transport", "wire"}, from) {
					t.Errorf("%v shows %s.%s", files.Position(n.Pos()), from, n.Sel)
				}
			}
			return true
		})
	}
}

func isExported(receiver ast.Expr) bool {
	if pointer, ok := receiver.(*ast.StarExpr); ok {
		receiver = pointer.X
	}
	return receiver.(*ast.Ident).IsExported()
}
