package lower

import (
	"slices"

	"modernc.org/cc/v4"

	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// nest is the constructs around the device code being lowered.
type nest struct {
	// compute is nil in a routine, and in an atomic construct of the host.
	compute *syntax.Site
	// loops is the enclosing loops that name a level, outermost first.
	loops []*ir.Loop
}

func (f *function) computeConstruct(site *syntax.Site) {
	compute := &ir.Compute{Clauses: f.commonClauses(site)}
	compute.Self = f.conditionOf(site.Directive, "self")
	size := func(name string, index int) ir.Value {
		return f.perDevice(site.Directive, name, 0, func(clause *directive.Clause) ir.Value {
			if index >= len(clause.Arguments) {
				return ir.Index(1)
			}
			return f.positiveArgument(clause.Arguments[index], clause)
		})
	}
	for _, clause := range site.Clauses {
		for i := len(compute.NumGangs); clause.Name == "num_gangs" && i < len(clause.Arguments); i++ {
			if count := size("num_gangs", i); count != nil {
				compute.NumGangs = append(compute.NumGangs, count)
			}
		}
	}
	compute.NumWorkers, compute.VectorLength = size("num_workers", 0), size("vector_length", 0)
	compute.DataOperands = f.dataOperands(site, true)
	compute.DataOperands = append(compute.DataOperands, f.reductionCopies(site, compute.DataOperands)...)

	defer func() { f.compute, f.onDevice = nil, false }()
	f.compute = site
	privates := f.privatizations(site.Directive, "firstprivate")
	if !compute.Directive.IsCombined() {
		// Those of a combined construct belong to its loop (section 2.11).
		privates = append(privates, f.privatizations(site.Directive, "private", "reduction")...)
	}
	compute.Privates = privateOps(privates)
	f.onDevice = true
	compute.Body = f.Block(func() {
		f.withPrivates(privates, func() {
			f.withLabels(&barrier{compute.Construct().String()}, func() {
				f.guard(func() {
					f.checkOpenMP(token.Range{Start: site.Pragma + 1, End: site.Statement.End})
					f.underFloatingPragmas(site.Pragma, func() { f.computeBody(site) })
				})
			})
		})
	})
	f.noteLaterUses(compute, site)
	ir.Do(&f.Builder, compute)
	f.dataExits(compute.DataOperands)
}

func (f *function) computeBody(site *syntax.Site) {
	statement := f.parseStatement(site)
	if site.Kind.IsLoop() {
		f.loopConstruct(site, statement)
	} else {
		f.statement(statement)
	}
}

// reductionCopies lowers the copy that a reduction implies where no data clause names its variable.
func (f *function) reductionCopies(site *syntax.Site, explicit []ir.Value) (entries []ir.Value) {
	f.eachVariable(site.Directive, oneOf("reduction"), func(clause *directive.Clause, v directive.Variable) {
		r := f.reference(v, trailingBrackets(v), clause)
		if f.complete(r.element).IsComplete() && !slices.ContainsFunc(explicit, func(entry ir.Value) bool { return entry.(*ir.DataEntry).Var == r.Var }) {
			r.Implicit = true
			entries = append(entries, ir.Emit(&f.Builder, r.Var.Type(), &ir.DataEntry{Operand: r.Operand, Clause: ir.ReductionCopy, Structured: true}))
		}
	})
	return entries
}

// deviceDirective lowers a directive inside a compute construct or a routine.
func (f *function) deviceDirective(site *syntax.Site, statement *cc.Statement) {
	f.atSite(site, func() {
		switch site.Kind {
		case directive.Loop:
			f.loopConstruct(site, statement)
		case directive.Atomic:
			f.atomic(site, statement)
		case directive.Cache:
			f.cache(site)
		case directive.Routine:
		default:
			if f.routine != nil && f.routine.site != nil {
				f.reject(site.At, "OpenACC '%s' directive cannot be inside a routine", site.Kind)
			} else if f.routine != nil {
				f.unsupported(site.Pragma, "the '%s' directive", site.Kind)
			}
		}
	})
}
