// Package layers tests the shape of the source tree: which way imports point, and how large a folder is.
package layers

import (
	"errors"
	"fmt"
	"go/build"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layer is a group of packages that may import each other, and those of the layers that it lists.
type layer struct {
	// packages is folders of this module, or import paths of another. "x/..." is x and all below it.
	packages []string
	imports  []*layer
}

func newLayer(packages string, imports ...*layer) *layer {
	return &layer{strings.Fields(packages), imports}
}

func newStage(folder string) *layer {
	return newLayer(folder+"/...", base, utilities, ir, conventions, analysis, passContext)
}

// Go refuses a cycle among these variables, so imports point one way.
var (
	base      = newLayer("internal/diag internal/source internal/device")
	utilities = newLayer("internal/spell internal/jobs")

	// The middle.
	ir          = newLayer("internal/ir/...", base)
	conventions = newLayer("internal/abi/... internal/recipe/... internal/target internal/ptx", base, ir)
	analysis    = newLayer("internal/analysis/...", base, ir, conventions)
	llvm        = newLayer("internal/llvm/...", base, ir, conventions, analysis)
	hostCheck   = newLayer("internal/hostcheck", base, ir, conventions, llvm)
	passContext = newLayer("internal/passes/pass", base, ir, conventions, analysis)
	region      = newStage("internal/passes/region")
	check       = newStage("internal/passes/check")
	outline     = newStage("internal/passes/outline")
	cpu         = newStage("internal/passes/cpu")
	gpu         = newStage("internal/passes/gpu")
	passTable   = newLayer("internal/passes", base, ir, passContext, region, check, outline, cpu, gpu)

	// The front ends.
	cTokens    = newLayer("internal/token internal/pptext", base, utilities)
	cParser    = newLayer("modernc.org/cc/v4")
	directives = newLayer("internal/directive", base, utilities, ir)
	constructs = newLayer("internal/construct/... internal/structure internal/libc",
		base, utilities, ir, conventions, analysis, directives)
	cFrontEnd = newLayer("frontend/... lower/... internal/syntax internal/directive/cparse",
		base, utilities, ir, conventions, analysis, cTokens, cParser, directives, constructs)
	// C++ shares C's tokens, statements and directives.
	cxxFrontEnd = newLayer("internal/cxx/...",
		base, utilities, ir, conventions, analysis, llvm, cTokens, directives, constructs, cFrontEnd)

	fortranFrontEnd = newLayer("internal/fortran/... internal/mlir",
		base, ir, conventions, analysis, llvm, directives, constructs)

	// What puts them together.
	compiler = newLayer("internal/compile/...",
		base, ir, conventions, llvm, passContext, passTable, cTokens, directives, cFrontEnd, cxxFrontEnd,
		fortranFrontEnd)
	driver = newLayer("cmd/... driver internal/clang internal/cmdline internal/rtbuild/... runtime/...",
		base, utilities, conventions, llvm, hostCheck, passContext, cTokens, cxxFrontEnd, fortranFrontEnd, compiler)
	tools = newLayer("internal/cmd/... internal/suite test/...", base, utilities, conventions, compiler, driver)
)

var (
	stages    = []*layer{region, check, outline, cpu, gpu}
	passes    = append([]*layer{passContext, passTable}, stages...)
	middle    = append([]*layer{ir, conventions, analysis, llvm, hostCheck}, passes...)
	frontEnds = []*layer{cTokens, cParser, directives, constructs, cFrontEnd, cxxFrontEnd, fortranFrontEnd}
	layers    = slices.Concat([]*layer{base, utilities, compiler, driver, tools}, middle, frontEnds)
)

func (l *layer) String() string { return "{" + strings.Join(l.packages, " ") + "}" }

func (l *layer) has(path string) bool {
	return slices.ContainsFunc(l.packages, func(pattern string) bool {
		folder, isTree := strings.CutSuffix(pattern, "/...")
		return path == folder || isTree && strings.HasPrefix(path, folder+"/")
	})
}

// reaches reports whether l may import another layer, directly or through others.
func (l *layer) reaches(other *layer) bool {
	return slices.ContainsFunc(l.imports, func(next *layer) bool { return next == other || next.reaches(other) })
}

const modulePrefix = "accgo/"

// isStandard tells the standard library's packages, such as runtime/debug, from folders of the same name here.
func isStandard(importPath string) bool {
	return !strings.HasPrefix(importPath, modulePrefix) && !strings.Contains(importPath, ".")
}

// layerOf returns nil for a package that is in no layer. Anything may import one of another module.
func layerOf(path string) *layer {
	for _, l := range layers {
		if l.has(path) {
			return l
		}
	}
	return nil
}

// violations checks the imports of some packages against the table.
func violations(imports map[string][]string) []string {
	var found []string
	for _, path := range slices.Sorted(maps.Keys(imports)) {
		from := layerOf(path)
		if from == nil {
			found = append(found, path+" is in no layer; add it to the table")
			continue
		}
		for _, imported := range imports[path] {
			if isStandard(imported) {
				continue
			}
			to := layerOf(strings.TrimPrefix(imported, modulePrefix))
			if to != nil && to != from && !slices.Contains(from.imports, to) {
				found = append(found, fmt.Sprintf("%s may not import %s", path, imported))
			}
		}
	}
	return found
}

// The imports of tests are free, so that a test of the middle can start from C.
func TestImportsFollowTheLayers(t *testing.T) {
	imports := map[string][]string{}
	for folder := range sourceFiles(t, ".go") {
		p, err := build.ImportDir(filepath.Join(root, folder), 0)
		if _, isIgnored := errors.AsType[*build.NoGoError](err); isIgnored {
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
		imports[folder] = p.Imports
	}
	if len(imports["driver"]) == 0 {
		t.Fatalf("the module is not at %s", root)
	}
	for _, violation := range violations(imports) {
		t.Error(violation)
	}
}

// A change to the table must not open an indirect way for what the design forbids.
func TestLayersKeepTheDesign(t *testing.T) {
	for _, rule := range []struct {
		text     string
		from, to []*layer
	}{
		{"the middle knows no source language", middle, frontEnds},
		{"a front end runs no pass", frontEnds, passes},
		{"an analysis needs no pass", []*layer{analysis}, passes},
		{"stages meet only in the IR", stages, stages},
	} {
		for _, from := range rule.from {
			for _, to := range rule.to {
				if from.reaches(to) {
					t.Errorf("%v reaches %v, but %s", from, to, rule.text)
				}
			}
		}
	}
}

func TestViolationsAreFound(t *testing.T) {
	for _, test := range []struct {
		from, to  string
		isAllowed bool
	}{
		{"internal/ir", "runtime/debug", true},
		{"internal/ir", "accgo/runtime", false},
		{"internal/ir", "accgo/internal/source", true},
		{"internal/ir", "accgo/internal/abi", false},
		{"internal/analysis/new", "accgo/internal/analysis/flow", true},
		{"internal/analysis/new", "accgo/internal/passes/pass", false},
		{"internal/llvm/new", "accgo/internal/token", false},
		{"internal/recipe", "modernc.org/cc/v4", false},
		{"internal/construct", "accgo/internal/token", false},
		{"internal/construct", "accgo/internal/syntax", false},
		{"internal/construct", "modernc.org/cc/v4", false},
		{"internal/passes/gpu/nvptx", "accgo/internal/passes/gpu", true},
		{"internal/passes/gpu", "accgo/internal/passes/cpu/simd", false},
		{"internal/passes", "accgo/internal/passes/gpu/sim", true},
		{"internal/compile", "accgo/internal/passes/gpu", false},
		{"lower", "accgo/internal/passes/pass", false},
		{"internal/passes/new", "fmt", false},
		{"internal/irregular", "fmt", false},
	} {
		found := violations(map[string][]string{test.from: {test.to}})
		if (len(found) == 0) != test.isAllowed {
			t.Errorf("%s imports %s: got the violations %q", test.from, test.to, found)
		}
	}
}
