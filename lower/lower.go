// Package lower turns directives, and the C inside them, into IR. The rules of the directives themselves are in
// package construct, which calls back here for expressions, variables and statements.
//
// cc/v4 supplies syntax only. Types, layout, constants and conversions are worked out here, and the
// host C asserts that clang lays out each struct the same way.
package lower

import (
	"sync"

	"accgo/internal/construct"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/target"
	"accgo/internal/token"
	"accgo/lower/ctype"
	"accgo/lower/pragma"
	"accgo/lower/uses"
)

// Lower builds the IR of a unit's directives, and starts the plan for its host C.
func Lower(report *token.Reporter, outline *syntax.Unit, c target.C, devices []device.Kind) (*ir.Module, *syntax.Plan) {
	before := *report
	u := newUnit(report, outline, c, devices)
	u.lower()
	// Whether an auto loop keeps to its trip count is known only once its callees have been lowered.
	if uncounted := u.constructs.UncountedLoops(c.SafePointers); len(uncounted) > 0 {
		*report = before
		u = newUnit(report, outline, c, devices)
		u.constructs.Uncounted = uncounted
		u.lower()
	}
	for _, function := range u.module.Functions {
		function.Body.RemoveUnused()
	}
	return u.module, u.plan
}

// unit is what lowering knows about the whole file. Host declarations are resolved on first use.
type unit struct {
	*token.Reporter
	outline    *syntax.Unit
	file       *token.File
	c          target.C
	module     *ir.Module
	plan       *syntax.Plan
	constructs *construct.Unit

	// entities and tagTypes are keyed by the declaring token.
	entities     map[token.Pos]*entity
	specified    map[*syntax.Declaration]*specifiers
	declarations map[*ir.Variable]*syntax.Declaration

	tagTypes map[token.Pos]*ir.Type
	// openEnums has the enums that are being defined, by their keyword.
	openEnums    map[token.Pos]*ir.Type
	unknownTags  map[string]*ir.Type
	mayAliasTags map[string]bool
	records      map[*ir.Record]*recordInfo
	hostRecords  []*ir.Type

	routines     map[*entity]*ir.Function
	routineSites map[string]*syntax.Site
	// thunks is keyed by the C expression that each evaluates.
	thunks  map[string]*ir.Global
	targets pointerTargets

	taken               func() uses.AddressesTaken
	floatingPragmas     pragma.FloatingList
	openMP              pragma.OpenMPList
	variantDeclarations []token.Range
}

func newUnit(report *token.Reporter, outline *syntax.Unit, c target.C, devices []device.Kind) *unit {
	file := outline.File
	module := &ir.Module{
		File: syntax.NewSource(file), Notation: ctype.Notation{}, Devices: devices, IsFastMath: c.Floating.FastMath,
	}
	u := &unit{
		Reporter: report, outline: outline, file: file, c: c, module: module,
		plan:            &syntax.Plan{Calls: map[*syntax.Site]*syntax.HostCall{}, After: map[token.Pos][]string{}},
		constructs:      construct.NewUnit(module, &report.Reporter, syntax.Language{Reporter: report}),
		entities:        map[token.Pos]*entity{},
		specified:       map[*syntax.Declaration]*specifiers{},
		declarations:    map[*ir.Variable]*syntax.Declaration{},
		tagTypes:        map[token.Pos]*ir.Type{},
		openEnums:       map[token.Pos]*ir.Type{},
		unknownTags:     map[string]*ir.Type{},
		mayAliasTags:    findMayAliasTags(file),
		records:         map[*ir.Record]*recordInfo{},
		routines:        map[*entity]*ir.Function{},
		routineSites:    map[string]*syntax.Site{},
		thunks:          map[string]*ir.Global{},
		taken:           sync.OnceValue(func() uses.AddressesTaken { return uses.FindAddressesTaken(file) }),
		floatingPragmas: pragma.ReadFloating(file),
	}
	u.targets = u.newPointerTargets()
	if c.OpenMP {
		u.openMP = pragma.ReadOpenMP(file)
		u.variantDeclarations = u.openMP.VariantRanges(file)
	}
	return u
}

func (u *unit) lower() {
	u.collectRoutines()
	u.fileScopeSites()
	for _, function := range u.outline.Functions {
		u.hostFunction(function)
	}
	u.definedRoutines()
	u.addPointerTargets()
	u.lowerShapes()
	u.assertLayouts()
	u.constructs.WarnOfBarePointers()
	u.module.KnowsOnlyNvidia = syntax.KnowsOnlyNvidia(u.file)
}

// function is the state of lowering one function, or one host declaration.
type function struct {
	*unit
	ir.Builder
	acc  *construct.Function
	name string
	// entry is where the addresses of host variables go. A routine has none, and uses symbols.
	entry *ir.Region
	// mentions is made for the first construct that needs it.
	mentions *uses.Mentions

	// locals are the scopes inside lowered code, and outer is the host scope around them.
	locals *scope
	outer  *syntax.Scope
	// addresses has where each variable is now: a private copy hides the original.
	addresses map[*ir.Variable]ir.Value
	// privateParts has the private copies of members and elements, by path.
	privateParts map[string]ir.Value
	// privateElements is those of them that are elements, innermost last.
	privateElements []privateElement

	// site is the directive whose clauses are being read, and compute the construct whose body is being lowered.
	site, compute *syntax.Site
	routine       *routineState
	// hostDeclaration is set while a declaration outside lowered code is resolved.
	hostDeclaration *syntax.Declaration
	control

	// liberties holds for the block being lowered.
	liberties   target.Floating
	onDevice    bool
	unevaluated bool
	// skipsOverflowChecks is set where -ftrapv needs no check.
	skipsOverflowChecks bool
}

func (u *unit) newFunction(name string, outer *syntax.Scope, body *ir.Region) *function {
	f := &function{
		unit: u, Builder: ir.Builder{Region: body}, name: name, outer: outer, liberties: u.c.Floating,
		addresses: map[*ir.Variable]ir.Value{}, privateParts: map[string]ir.Value{},
	}
	f.acc = u.constructs.NewFunction(name, &f.Builder, clauseScope{f})
	return f
}

// scratch lowers code only for its type or its constant value.
func (f *function) scratch(lower func()) {
	defer func(was, wasStrict bool) { f.unevaluated, f.Strict = was, wasStrict }(f.unevaluated, f.Strict)
	f.unevaluated = true
	f.Strict = false
	f.Block(lower)
}
