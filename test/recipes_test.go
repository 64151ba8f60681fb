package test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"accgo/internal/compile"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/target"
)

// These tests cover IR that C cannot express. Each edits the module of a program in edited/ after lowering.

// TestRecipesAsWritten gives the variables named own_* recipes that are not plain.
func TestRecipesAsWritten(t *testing.T) {
	t.Parallel()
	runEdited(t, "edited/recipes.c", func(module *ir.Module) {
		for _, function := range module.Functions {
			for _, private := range ir.All[*ir.Private](function.Body) {
				if strings.HasPrefix(private.Name, "own_") {
					private.Recipe = markingRecipe(module, private.Recipe)
				}
			}
		}
	})
}

// TestStridedSections gives the sections of the arrays named even_* a stride of 2.
func TestStridedSections(t *testing.T) {
	t.Parallel()
	widen := func(operand ir.Operand) {
		if strings.HasPrefix(operand.Name, "even_") && len(operand.Bounds) > 0 {
			operand.Bounds[0].(*ir.Bounds).Stride = ir.Index(2)
		}
	}
	runEdited(t, "edited/strides.c", func(module *ir.Module) {
		for _, function := range module.Functions {
			for _, private := range ir.All[*ir.Private](function.Body) {
				widen(private.Operand)
			}
			for _, entry := range ir.All[*ir.DataEntry](function.Body) {
				widen(entry.Operand)
			}
		}
	})
}

// runEdited builds a program for each device, with an edit between lowering and the passes, and runs it.
func runEdited(t *testing.T, source string, edit func(*ir.Module)) {
	for name, kind := range map[string]device.Kind{"multicore": device.Multicore, "sim": device.Sim} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			module := filepath.Join(t.ArtifactDir(), "module.ll")
			if err := os.WriteFile(module, compileEdited(t, source, kind, edit), 0o666); err != nil {
				t.Fatal(err)
			}
			program := strings.TrimSuffix(module, ".ll")
			compilerOutput(t, nil, "-O2", "-acc="+name, module, "edited/runs.c", "-o", program)
			run := exec.CommandContext(t.Context(), program)
			run.Env = append(os.Environ(), "ACC_DEVICE_TYPE="+name)
			if output, err := run.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}

// compileEdited takes the driver's steps from a source to LLVM IR.
func compileEdited(t *testing.T, source string, kind device.Kind, edit func(*ir.Module)) []byte {
	unit := compile.Lower(compilerOutput(t, nil, "-E", "-I.", source), compile.Options{
		Devices:  []device.Kind{kind},
		Triple:   strings.TrimSpace(string(compilerOutput(t, nil, "-dumpmachine"))),
		Vectors:  target.Vectors{Bytes: 16, Registers: 16},
		Optimize: true,
		Verify:   true,
	})
	if unit.Module != nil {
		edit(unit.Module)
	}
	translation, messages := unit.Translate()
	for _, message := range messages {
		// sim warns that note_run is the host's, and runs it.
		if message.Name != "acc-host-only" {
			t.Fatal(messages)
		}
	}
	host := compilerOutput(t, translation.HostC,
		"-fno-openacc", "-O2", "-w", "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o-", "-xcpp-output", "-")
	module, err := translation.Merge(host)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func compilerOutput(t *testing.T, input []byte, arguments ...string) []byte {
	t.Helper()
	var messages bytes.Buffer
	command := exec.CommandContext(t.Context(), compiler, arguments...)
	command.Stdin, command.Stderr = bytes.NewReader(input), &messages
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", arguments, err, &messages)
	}
	return output
}

// The regions of a recipe and the marks that they leave, as in edited/runs.h.
const (
	initRegion = iota
	copyRegion
	combinerRegion
	destroyRegion

	privateMark = 77
	copyMark    = 1000
)

// markingRecipe makes a recipe that no short cut imitates, for a scalar or a section of one dimension. Each region
// counts its runs. A private copy starts at privateMark, a firstprivate one is the original plus copyMark, and a
// reduction multiplies, whatever its clause says.
func markingRecipe(module *ir.Module, plain *ir.Recipe) *ir.Recipe {
	r := &ir.Recipe{
		Name: module.UniqueName("marking"),
		Kind: plain.Kind, Elem: plain.Elem, Operator: plain.Operator, Rank: plain.Rank,
	}
	b := &recipeBuilder{recipe: r, noteRun: module.DeclareFunction("note_run", ir.FunctionOf(ir.Void, ir.Int))}
	r.Init = b.region(initRegion, b.init)
	r.Destroy = b.region(destroyRegion, b.destroy)
	switch r.Kind {
	case ir.FirstprivateRecipe:
		r.Copy = b.region(copyRegion, b.copy)
	case ir.ReductionRecipe:
		r.Combiner = b.region(combinerRegion, b.combine)
	}
	module.Recipes = append(module.Recipes, r)
	return r
}

type recipeBuilder struct {
	ir.Builder
	recipe  *ir.Recipe
	noteRun ir.Value
	// These are the parameters of the region that is being built. bounds is nil for a scalar.
	original, private, bounds ir.Value
}

func (b *recipeBuilder) region(which int64, build func()) *ir.Region {
	region := &ir.Region{}
	b.original = region.AddParam(ir.PointerTo(b.recipe.Elem))
	if which != initRegion {
		b.private = region.AddParam(b.original.Type())
	}
	if b.recipe.Rank > 0 {
		b.bounds = region.AddParam(ir.BoundsType)
	}
	return b.Into(region, func() {
		b.Call(b.noteRun, ir.Index(which))
		build()
	})
}

func (b *recipeBuilder) allocate(t *ir.Type, count ir.Value) ir.Value {
	return ir.Emit(&b.Builder, ir.PointerTo(t), &ir.Allocate{Bytes: b.Binary(ir.Mul, count, ir.Index(t.Size()))})
}

func (b *recipeBuilder) init() {
	t := b.recipe.Elem
	b.private = b.allocate(t, ir.Index(1))
	if t.Kind == ir.PointerKind {
		b.Store(b.allocate(t.Elem, b.Binary(ir.Add, b.First(b.bounds), b.Span(b.bounds))), b.private)
	}
	start := int64(privateMark)
	if b.recipe.Kind == ir.ReductionRecipe {
		start = 1
	}
	b.eachElement(func(at []ir.Value) { b.Store(ir.Number(at[0].Type().Elem, start), at[0]) }, b.private)
	b.Region.Result = b.private
}

func (b *recipeBuilder) copy() {
	b.eachElement(func(at []ir.Value) {
		value := b.Load(at[0])
		b.Store(b.Binary(ir.Add, value, ir.Number(value.Type(), copyMark)), at[1])
	}, b.original, b.private)
}

func (b *recipeBuilder) combine() {
	b.eachElement(func(at []ir.Value) {
		b.Store(b.Binary(ir.Mul, b.Load(at[0]), b.Load(at[1])), at[0])
	}, b.original, b.private)
}

func (b *recipeBuilder) destroy() {
	if b.recipe.Elem.Kind == ir.PointerKind {
		ir.Do(&b.Builder, &ir.Release{Memory: b.Load(b.private)})
	}
	ir.Do(&b.Builder, &ir.Release{Memory: b.private})
}

// eachElement visits the addresses of corresponding elements of some variables.
func (b *recipeBuilder) eachElement(visit func(at []ir.Value), variables ...ir.Value) {
	if b.bounds == nil {
		visit(variables)
		return
	}
	b.Count(ir.Index(0), b.Part(b.bounds, ir.Extent), func(i ir.Value) {
		at := slices.Clone(variables)
		for k, variable := range variables {
			if b.recipe.Elem.Kind == ir.PointerKind {
				at[k] = b.Load(variable)
			} else {
				at[k] = b.Decay(variable)
			}
			at[k] = b.Stride(at[k], b.Binary(ir.Add, b.Part(b.bounds, ir.LowerBound), i))
		}
		visit(at)
	})
}
