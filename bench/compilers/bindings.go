// Prints what go/types binds each identifier to, for the Go files under the current folder.
// The format is `Bindings` in bench/references_bindings.py. Other modules are not loaded.
package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

type folder struct{ source, tests, externalTests []*ast.File }

type importerFunc func(string) (*types.Package, error)

func (f importerFunc) Import(name string) (*types.Package, error) { return f(name) }

var (
	fileSet     = token.NewFileSet()
	standard    = importer.ForCompiler(fileSet, "source", nil)
	folders     = map[string]*folder{}
	imported    = map[string]*types.Package{}
	concrete    = map[types.Type]bool{}
	interfaces  = map[types.Type]bool{}
	files       = []string{}
	definitions = [][]any{}
	occurrences = [][]any{}
	overrides   = [][]string{}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A package is checked with and without its tests, so only a position identifies an object.
func id(object types.Object) string { return fmt.Sprint(object.Pos()) }

func importPath(dir string) string {
	if text, err := os.ReadFile(path.Join(dir, "go.mod")); err == nil {
		return string(regexp.MustCompile(`(?m)^module\s+(\S+)`).FindSubmatch(text)[1])
	}
	if dir == "." {
		panic("no go.mod")
	}
	return importPath(path.Dir(dir)) + "/" + path.Base(dir)
}

func parse(name string, _ fs.DirEntry, err error) error {
	if err != nil || !strings.HasSuffix(name, ".go") {
		return err
	}
	if built, _ := build.Default.MatchFile(path.Dir(name), path.Base(name)); !built {
		return nil
	}
	file, err := parser.ParseFile(fileSet, name, nil, parser.SkipObjectResolution)
	if err != nil {
		return nil // It stays out of the checked files.
	}
	key := importPath(path.Dir(name))
	if folders[key] == nil {
		folders[key] = &folder{}
	}
	switch in := folders[key]; {
	case strings.HasSuffix(file.Name.Name, "_test"):
		in.externalTests = append(in.externalTests, file)
	case strings.HasSuffix(name, "_test.go"):
		in.tests = append(in.tests, file)
	default:
		in.source = append(in.source, file)
	}
	return nil
}

func load(name string) (*types.Package, error) {
	if folders[name] == nil {
		if strings.Contains(strings.Split(name, "/")[0], ".") {
			return nil, fmt.Errorf("%s is in another module", name)
		}
		return standard.Import(name)
	}
	if imported[name] == nil {
		config := types.Config{Importer: importerFunc(load), Error: func(error) {}, IgnoreFuncBodies: true}
		imported[name], _ = config.Check(name, fileSet, folders[name].source, nil)
	}
	return imported[name], nil
}

func check(name string, sources []*ast.File, from importerFunc) *types.Package {
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	config := types.Config{Importer: from, Error: func(error) {}}
	checked, _ := config.Check(name, fileSet, sources, info)
	for _, file := range sources {
		if file.Name.Name == checked.Name() {
			files = append(files, fileSet.File(file.Pos()).Name())
			record(file, info)
		}
	}
	return checked
}

func kindOf(object types.Object) string {
	atTop := object.Pkg() != nil && object.Parent() == object.Pkg().Scope()
	switch object := object.(type) {
	case *types.Func:
		if object.Signature().Recv() != nil {
			return "method"
		}
		return "function"
	case *types.TypeName:
		if atTop {
			return "type"
		}
	case *types.Var, *types.Const:
		if field, ok := object.(*types.Var); ok && field.IsField() {
			return "field"
		} else if atTop {
			return "constant"
		}
	}
	return ""
}

func record(file *ast.File, info *types.Info) {
	foreign := map[*ast.Ident]bool{file.Name: true}
	for _, declaration := range append([]ast.Decl{nil}, file.Decls...) {
		var root ast.Node = file.Name
		if declaration != nil {
			root = declaration
		}
		general, _ := declaration.(*ast.GenDecl)
		function, _ := declaration.(*ast.FuncDecl)
		ast.Inspect(root, func(node ast.Node) bool {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				if left, ok := selector.X.(*ast.Ident); ok {
					from, ok := info.Uses[left].(*types.PkgName)
					foreign[selector.Sel] = ok && folders[from.Imported().Path()] == nil
				}
			}
			name, ok := node.(*ast.Ident)
			if !ok || name.Name == "_" {
				return true
			}
			at := fileSet.PositionFor(name.Pos(), false)
			targets, declares := []string{}, false
			defined, isDefinition := info.Defs[name]
			if used := info.Uses[name]; used != nil {
				targets = append(targets, id(used))
				noteType(used)
				// An embedded field only borrows its type's name: neither a use nor a false one.
				if field, ok := used.(*types.Var); ok && field.Embedded() {
					if named, ok := pointee(field.Type()).(*types.Named); ok {
						targets, declares = []string{id(named.Obj())}, true
					}
				}
			} else if defined != nil {
				targets, declares = []string{id(defined)}, true
				noteType(defined)
				if kind := kindOf(defined); kind != "" {
					local := function != nil && function.Name != name ||
						general != nil && general.Tok != token.TYPE && kind != "constant"
					definitions = append(definitions, []any{id(defined), at.Filename, at.Line, name.Name, kind, local})
				}
			} else if isDefinition || foreign[name] {
				targets = []string{"elsewhere"}
			}
			occurrences = append(occurrences, []any{at.Filename, at.Line, name.Name, targets, declares})
			return true
		})
	}
}

func pointee(of types.Type) types.Type {
	if pointer, ok := of.(*types.Pointer); ok {
		return pointer.Elem()
	}
	return of
}

func noteType(object types.Object) {
	if method, ok := object.(*types.Func); ok && method.Signature().Recv() != nil {
		if receiver := method.Origin().Signature().Recv().Type(); types.IsInterface(receiver) {
			interfaces[receiver] = true
		}
	} else if name, ok := object.(*types.TypeName); ok && name.Pkg() != nil {
		if named, ok := name.Type().(*types.Named); ok && types.IsInterface(named) {
			interfaces[named] = true
		} else if ok && folders[strings.TrimSuffix(name.Pkg().Path(), "_test")] != nil {
			concrete[types.NewPointer(named)] = true
		}
	}
}

type method struct{ id, signature string }

// Signatures are compared as text, since each check of a package makes types of its own.
func methodsOf(owner types.Type) map[string]method {
	methods := map[string]method{}
	for selection := range types.NewMethodSet(owner).Methods() {
		signature := selection.Type().(*types.Signature)
		text := fmt.Sprint(signature.Variadic(), signature.Params().Len())
		for _, tuple := range []*types.Tuple{signature.Params(), signature.Results()} {
			for variable := range tuple.Variables() {
				text += ";" + strings.ReplaceAll(variable.Type().String(), "interface{}", "any")
			}
		}
		methods[selection.Obj().Id()] = method{id(selection.Obj()), text}
	}
	return methods
}

func findImplementations() {
	var wanted []map[string]method
	for each := range interfaces {
		wanted = append(wanted, methodsOf(each))
	}
	for each := range concrete {
		has := methodsOf(each)
		for _, required := range wanted {
			implements := true
			for name, method := range required {
				if has[name].signature != method.signature {
					implements = false
					break
				}
			}
			for name, method := range required {
				if implements && has[name].id != method.id {
					overrides = append(overrides, []string{has[name].id, method.id})
				}
			}
		}
	}
}

func main() {
	build.Default.CgoEnabled = false
	must(0, filepath.WalkDir(".", parse))
	for name, in := range folders {
		withTests := check(name, append(in.source[:len(in.source):len(in.source)], in.tests...), load)
		check(name+"_test", in.externalTests, func(wanted string) (*types.Package, error) {
			if wanted == name {
				return withTests, nil
			}
			return load(wanted)
		})
	}
	findImplementations()
	must(0, json.NewEncoder(os.Stdout).Encode(map[string]any{
		"files": files, "definitions": definitions, "occurrences": occurrences, "overrides": overrides,
	}))
}
