package abi_test

// These tests have clang compare the compiler's side of the ABI with the runtime's headers.

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"

	"accgo/internal/abi"
	"accgo/internal/abi/hook"
	"accgo/internal/abi/rt"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
	"accgo/internal/rtbuild/rttest"
)

const wordSize = 8

var records = map[string]any{
	"accgo_module": abi.ModuleWithImage{}, "accgo_image": abi.Image{}, "accgo_global": abi.Global{},
	"accgo_site": abi.Site{}, "accgo_dimension": abi.Dimension{}, "accgo_item": abi.Item{},
	"accgo_directive": abi.Directive{}, "accgo_argument": abi.Argument{}, "accgo_code": abi.Code{},
	"accgo_region": abi.Region{}, "accgo_launch": abi.Launch{}, "accgo_kernel": abi.Kernel{},
	"accgo_shape": abi.Shape{}, "accgo_targets": abi.Targets{}, "accgo_target": abi.Target{},

	"check_type": abi.CheckType{}, "check_field": abi.CheckField{}, "check_site": abi.CheckSite{},
	"check_sweep": abi.CheckSweep{}, "check_clauses": abi.CheckClauses{}, "check_clause": abi.CheckClause{},
}

// program is C source that includes the headers.
type program struct{ strings.Builder }

func newProgram(t *testing.T) *program {
	p := &program{}
	p.include(t, "hooks.h")
	p.include(t, "abi.h")
	return p
}

func (p *program) include(t *testing.T, name string) {
	paths, _ := filepath.Glob("../../runtime/*/" + name)
	if len(paths) != 1 {
		t.Fatalf("runtime has %d files named %s", len(paths), name)
	}
	fmt.Fprintf(p, "#include %q\n", paths[0])
}

func (p *program) assert(format string, args ...any) {
	fmt.Fprintf(p, "_Static_assert(%s, \"\");\n", fmt.Sprintf(format, args...))
}

// compile returns the program's LLVM IR.
func (p *program) compile(t *testing.T) string {
	command := exec.Command(rttest.Clang(t), "-S", "-emit-llvm", "-o", "-", "-x", "c", "-")
	var messages strings.Builder
	command.Stdin, command.Stderr = strings.NewReader(p.String()), &messages
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &messages)
	}
	return string(output)
}

// snakeCase turns ABILevel into abi_level.
func snakeCase(name string) string {
	isLower := func(i int) bool { return i < len(name) && unicode.IsLower(rune(name[i])) }
	var out strings.Builder
	for i, letter := range name {
		if i > 0 && unicode.IsUpper(letter) && (isLower(i-1) || isLower(i+1)) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(letter))
	}
	return out.String()
}

// declarations returns the package's own names, so that a new struct or constant cannot go untested.
func declarations(t *testing.T) *types.Scope {
	paths, _ := filepath.Glob("*.go")
	set := token.NewFileSet()
	var files []*ast.File
	for _, path := range paths {
		file, err := parser.ParseFile(set, path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		if file.Name.Name == "abi" {
			files = append(files, file)
		}
	}
	// The imports are left unresolved. No constant depends on them.
	config := types.Config{Error: func(error) {}}
	pkg, _ := config.Check("abi", set, files, nil)
	return pkg.Scope()
}

func TestRecords(t *testing.T) {
	p := newProgram(t)
	// Module is a part of ModuleWithImage, and Block is no record.
	tested := []string{"Module", "Block"}
	for tag, record := range records {
		p.assertLayout("struct "+tag, reflect.TypeOf(record))
		p.assert("sizeof(struct %s) == %d", tag, sizeOf(reflect.TypeOf(record)))
		tested = append(tested, reflect.TypeOf(record).Name())
	}
	p.compile(t)

	scope := declarations(t)
	for _, name := range scope.Names() {
		_, isStruct := scope.Lookup(name).Type().Underlying().(*types.Struct)
		if isStruct && token.IsExported(name) && !slices.Contains(tested, name) {
			t.Errorf("%s is not in the table of records", name)
		}
	}
}

// sizeOf returns the bytes that abi.Words makes of a type, without any flexible array.
func sizeOf(t reflect.Type) (size int) {
	switch t.Kind() {
	case reflect.Slice:
		return 0
	case reflect.Array:
		return t.Len() * sizeOf(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			size += sizeOf(field.Type)
		}
		return size
	}
	return wordSize
}

func (p *program) assertLayout(cType string, record reflect.Type) {
	offset := 0
	for _, field := range reflect.VisibleFields(record) {
		if field.Anonymous {
			continue
		}
		name := snakeCase(field.Name)
		member := fmt.Sprintf("((%s *)0)->%s", cType, name)
		p.assert("offsetof(%s, %s) == %d", cType, name, offset)
		switch field.Type.Kind() {
		case reflect.Slice:
			p.assert("sizeof(%s[0]) == %d", member, sizeOf(field.Type.Elem()))
			continue
		case reflect.Int64:
			p.assert("__builtin_classify_type(%s) == __builtin_classify_type(0)", member)
		}
		p.assert("sizeof(%s) == %d", member, sizeOf(field.Type))
		offset += sizeOf(field.Type)
	}
}

// irregularNames has the constants that meaningInC cannot work out.
var irregularNames = map[string]string{
	"Level":        "ACCGO_ABI_LEVEL",
	"AsyncNoValue": "ACCGO_ASYNC_NOVAL",
	"GridFields":   "sizeof(struct accgo_grid) / sizeof(int64_t)",
}

// meaningInC returns the expression that a constant must equal.
func meaningInC(name string) string {
	switch field, isOfGrid := strings.CutPrefix(name, "Grid"); {
	case irregularNames[name] != "":
		return irregularNames[name]
	case isOfGrid:
		return fmt.Sprintf("offsetof(struct accgo_grid, %s) / sizeof(int64_t)", snakeCase(field))
	case strings.HasPrefix(name, "Check"):
		return strings.ToUpper(snakeCase(name))
	}
	return "ACCGO_" + strings.ToUpper(snakeCase(name))
}

func TestConstants(t *testing.T) {
	p := newProgram(t)
	scope := declarations(t)
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && c.Exported() && c.Val().Kind() != constant.String {
			p.assert("%s == %s", meaningInC(name), c.Val())
		}
	}
	if !strings.Contains(p.String(), "ACCGO_TO == 1") {
		t.Fatal("the package's constants were not found")
	}
	for name, kind := range map[string]device.Kind{
		"HOST": device.Host, "MULTICORE": device.Multicore, "SIM": device.Sim, "NVIDIA": device.Nvidia,
		"OMPTARGET": device.OMPTarget, "OTHER_KIND": device.Other,
	} {
		p.assert("ACCGO_%s == %d", name, int64(kind))
	}
	p.compile(t)
}

func llvmType(t *ir.Type) string {
	switch t.Kind {
	case ir.VoidKind:
		return "void"
	case ir.PointerKind:
		return "ptr"
	}
	return fmt.Sprint("i", t.Bits())
}

// TestSignatures compares types as LLVM has them, since the compiler takes all pointers for one type.
func TestSignatures(t *testing.T) {
	if !slices.Contains(rt.All(), hook.Read) {
		t.Fatal("the hooks are not among the entry points")
	}
	p := newProgram(t)
	fmt.Fprintf(p, "#define HOOK(result, name, parameters, arguments) result %scheck_##name parameters;\n", rt.Prefix)
	p.include(t, "hooks.def")
	for _, entry := range rt.All() {
		fmt.Fprintf(p, "void *use_%s = %s;\n", entry.Symbol, entry.Symbol)
	}
	module, err := text.Parse(p.compile(t))
	if err != nil {
		t.Fatal(err)
	}
	inC := map[string][]string{}
	for _, function := range module.Functions {
		inC[function.Name] = []string{function.ResultType}
		for _, parameter := range function.Parameters {
			inC[function.Name] = append(inC[function.Name], parameter.Type)
		}
	}
	for _, entry := range rt.All() {
		inGo := []string{llvmType(entry.Signature.Elem)}
		for _, parameter := range entry.Signature.Params {
			inGo = append(inGo, llvmType(parameter))
		}
		if !slices.Equal(inGo, inC[entry.Symbol]) {
			t.Errorf("%s has the result and parameters %v, but in C %v", entry.Symbol, inGo, inC[entry.Symbol])
		}
	}
}
