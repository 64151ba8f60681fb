// Package lower turns directives, and the C inside them, into IR.
//
// cc/v4 supplies syntax only. Types, layout, constants and conversions are worked out here, and the
// host C asserts that clang lays out each struct the same way.
package lower

import (
	"fmt"
	"sync"

	"modernc.org/cc/v4"

	"accgo/internal/device"
	"accgo/internal/diag"
	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/target"
	"accgo/internal/token"
)

// Lower builds the IR of a unit's directives, and starts the plan for its host C.
func Lower(report *token.Reporter, outline *syntax.Unit, c target.C, devices []device.Kind) (*ir.Module, *syntax.Plan) {
	before := *report
	u := lowerUnit(report, outline, c, devices, nil)
	// Whether an auto loop keeps to its trip count is known only once its callees have been lowered.
	if uncounted := u.uncountedLoops(); len(uncounted) > 0 {
		*report = before
		u = lowerUnit(report, outline, c, devices, uncounted)
	}
	for _, function := range u.module.Functions {
		function.Body.RemoveUnused()
	}
	return u.module, u.plan
}

func lowerUnit(report *token.Reporter, outline *syntax.Unit, c target.C, devices []device.Kind, uncounted map[token.Pos]bool) *unit {
	u := &unit{
		Reporter: report, outline: outline, file: outline.File, c: c, uncounted: uncounted,
		module:       &ir.Module{File: syntax.NewSource(outline.File), Notation: notation{}, Devices: devices, IsFastMath: c.Floating.FastMath},
		plan:         &syntax.Plan{Calls: map[*syntax.Site]*syntax.HostCall{}, After: map[token.Pos][]string{}},
		entities:     map[token.Pos]*entity{},
		specified:    map[*syntax.Declaration]*specifiers{},
		tagTypes:     map[token.Pos]*ir.Type{},
		openEnums:    map[token.Pos]*ir.Type{},
		unknownTags:  map[string]*ir.Type{},
		records:      map[*ir.Record]*recordInfo{},
		routines:     map[*entity]*ir.Function{},
		routineSites: map[string]*syntax.Site{},
		declarations: map[*ir.Variable]*syntax.Declaration{},
		declaredAt:   map[declared]token.Pos{},
		thunks:       map[string]*ir.Global{},
		taken:        sync.OnceValue(func() addressesTaken { return findAddressesTaken(outline.File) }),
	}
	u.mayAliasTags = findMayAliasTags(u.file)
	u.floatingChanges = findFloatingPragmas(u.file)
	if c.OpenMP {
		u.openMP = readOpenMP(u.file)
		u.variantDeclarations = u.variantRanges()
	}
	u.collectRoutines()
	u.fileScopeSites()
	for _, function := range outline.Functions {
		u.hostFunction(function)
	}
	u.definedRoutines()
	u.assertLayouts()
	return u
}

// unit is what lowering knows about the whole file. Host declarations are resolved on first use.
type unit struct {
	*token.Reporter
	outline *syntax.Unit
	file    *token.File
	c       target.C
	module  *ir.Module
	plan    *syntax.Plan

	// entities and tagTypes are keyed by the declaring token.
	entities     map[token.Pos]*entity
	tagTypes     map[token.Pos]*ir.Type
	openEnums    map[token.Pos]*ir.Type // those being defined, by their keyword
	specified    map[*syntax.Declaration]*specifiers
	unknownTags  map[string]*ir.Type
	records      map[*ir.Record]*recordInfo
	hostRecords  []*ir.Type
	routines     map[*entity]*ir.Function
	routineSites map[string]*syntax.Site
	declarations map[*ir.Variable]*syntax.Declaration
	thunks       map[string]*ir.Global
	declaredAt   map[declared]token.Pos

	taken               func() addressesTaken
	mayAliasTags        map[string]bool
	floatingChanges     []floatingChange
	openMP              []openMPPragma
	variantDeclarations []token.Range

	autoLoops []autoLoop
	// uncounted has the directives of the auto loops whose trip counts may not be what their headings say on entry.
	uncounted map[token.Pos]bool
}

// function is the state of lowering one function, or one host declaration.
type function struct {
	*unit
	ir.Builder
	name string
	body *ir.Region
	// liberties holds for the block being lowered.
	liberties target.Floating
	// entry is where the addresses of host variables go. A routine has none, and uses symbols.
	entry *ir.Region
	// locals are the scopes inside lowered code, and outer is the host scope around them.
	locals *scope
	outer  *syntax.Scope
	// mentions is made for the first construct that needs it.
	mentions *mentions
	// site is the directive whose clauses are being read.
	site *syntax.Site
	// addresses has where each variable is now: a private copy hides the original.
	addresses map[*ir.Variable]ir.Value
	// privateParts has the private copies of members and elements, by path.
	privateParts map[string]ir.Value

	// hostDeclaration is set while a declaration outside lowered code is resolved.
	hostDeclaration *syntax.Declaration
	onDevice        bool
	unevaluated     bool
	// skipsOverflowChecks is set where -ftrapv needs no check.
	skipsOverflowChecks bool

	control
	nest
	routine *routineState
}

func (u *unit) newFunction(name string, outer *syntax.Scope, body *ir.Region) *function {
	return &function{
		unit: u, name: name, body: body, liberties: u.c.Floating, outer: outer, Builder: ir.Builder{Region: body},
		addresses: map[*ir.Variable]ir.Value{}, privateParts: map[string]ir.Value{},
	}
}

// failure abandons the statement or clause being lowered. An empty one has been reported already.
type failure struct {
	diagnostic diag.Diagnostic
	at         token.Pos
}

func (u *unit) failf(at token.Pos, format string, args ...any) {
	panic(&failure{diag.Errorf(u.file.Position(at), format, args...), at})
}

func (u *unit) unsupported(at token.Pos, what string, args ...any) {
	u.failf(at, "%s is not supported in OpenACC device code", fmt.Sprintf(what, args...))
}

// reject reports a misuse of OpenACC, which no fallback to the host can mend, and abandons the work.
func (u *unit) reject(at token.Pos, format string, args ...any) {
	u.Errorf(at, format, args...)
	panic(&failure{})
}

// try runs work and returns how it failed, or nil.
func try(work func()) (failed *failure) {
	defer func() {
		if thrown := recover(); thrown != nil {
			var ok bool
			if failed, ok = thrown.(*failure); !ok {
				panic(thrown)
			}
		}
	}()
	work()
	return nil
}

// guard runs work, so that its failure hides no later error. In a routine, C that cannot be lowered
// is no error: the host's function is called instead.
func (f *function) guard(work func()) bool {
	defer func() {
		if cause := recover(); cause != nil {
			panic(diag.NewCrash(cause, "lowering", f.file.Position(f.At)))
		}
	}()
	failed := try(work)
	switch {
	case failed == nil:
		return true
	case failed.at == 0:
	case f.routine != nil && f.file.Code.Contains(failed.at):
		if f.routine.failure == nil {
			f.routine.failure = failed
		}
	default:
		failed.diagnostic.AboutC = f.file.Code.Contains(failed.at)
		f.List.Add(failed.diagnostic)
	}
	return false
}

// parsed unwraps the result of parsing a fragment.
func parsed[T any](u *unit, parse func() (T, error)) T {
	node, err := parse()
	if err != nil {
		switch failure := err.(*syntax.Error); {
		case failure.Limit != "":
			u.failf(failure.At, "%s, which is accgo's limit", failure.Limit)
		case u.file.Code.Contains(failure.At):
			u.unsupported(failure.At, "the syntax near '%s'", u.file.Text(failure.At))
		default:
			u.failf(failure.At, "expected an expression")
		}
	}
	return node
}

// scratch lowers code only for its type or its constant value.
func (f *function) scratch(lower func()) {
	defer func(was, wasStrict bool) { f.unevaluated, f.Strict = was, wasStrict }(f.unevaluated, f.Strict)
	f.unevaluated, f.Strict = true, false
	f.Block(lower)
}

func (u *unit) text(t cc.Token) string { return u.file.Text(syntax.At(t)) }

func start(node cc.Node) token.Pos { return syntax.Extent(node).Start }
