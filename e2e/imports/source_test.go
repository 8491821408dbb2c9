package imports_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const module = "github.com/hangar-project/hangar/"

// source is what the packages of a tree use, on any platform, leaving their tests out. Ours are named by folder.
type source struct {
	imports map[string][]string
	// fromOS holds the names that each package uses from package os.
	fromOS map[string][]string
}

func read(t *testing.T, tree fs.FS) source {
	t.Helper()
	s := source{imports: map[string][]string{}, fromOS: map[string][]string{}}
	require.NoError(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "testdata"}, entry.Name()):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		text, err := fs.ReadFile(tree, name)
		require.NoError(t, err)
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		require.NoError(t, err)
		s.add(path.Dir(name), file)
		return nil
	}))
	return s
}

func (s source) add(pkg string, file *ast.File) {
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		s.imports[pkg] = append(s.imports[pkg], strings.TrimPrefix(imported, module))
	}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if from, ok := selector.X.(*ast.Ident); ok && from.Name == "os" {
				s.fromOS[pkg] = append(s.fromOS[pkg], selector.Sel.Name)
			}
		}
	}
}

// reach returns all that pkg imports, itself or through our other packages, each with a chain that leads to it.
func (s source) reach(pkg string) map[string]string {
	chains := map[string]string{}
	var visit func(from, chain string)
	visit = func(from, chain string) {
		for _, imported := range s.imports[from] {
			if chains[imported] == "" {
				chains[imported] = chain + " -> " + imported
				visit(imported, chains[imported])
			}
		}
	}
	visit(pkg, pkg)
	return chains
}

// within reports whether pkg is one of folders, or below one.
func within(pkg string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(pkg+"/", folder+"/") })
}
