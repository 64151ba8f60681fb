package region

import (
	"slices"
	"sync"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// ImplicitData gives a clause to each variable that a compute construct uses without one (section 2.6.2).
// A pointer is firstprivate, and stands for whatever is present at its target.
//
//	#pragma acc parallel
//	table[n] = *p;
//
// becomes
//
//	#pragma acc parallel copy(table) firstprivate(n, p)
func ImplicitData(c *pass.Context) {
	noteClauses(c)
	for k := range c.Constructs() {
		checkPrivatePointers(c, k)
		dropPrivateOriginals(k)
		checkCaptures(c, k)
	}
	queuedResults := findQueuedResults(c)
	for k := range c.Constructs() {
		newClauseChooser(c, k, queuedResults).run()
	}
	warnOfUndeclaredGlobals(c)
	explainData(c)
}

// noteClauses marks the variables that some data clause of the file may make present, and the clauses that map
// a whole object through its pointer.
func noteClauses(c *pass.Context) {
	for _, function := range c.Module.Functions {
		for _, entry := range ir.All[*ir.DataEntry](function.Body) {
			// The copy for a reduction lasts only as long as its construct.
			if variable := flow.VariableAt(flow.Root(entry.Var)); variable != nil && entry.Clause != ir.ReductionCopy {
				variable.IsInDataClause = true
			}
			if variable := flow.VariableAt(entry.Var); variable != nil && variable.PointsToOne && len(entry.Bounds) == 1 {
				entry.Modifiers |= ir.Object
			}
		}
	}
}

// checkPrivatePointers refuses each private pointer that is followed and never set.
func checkPrivatePointers(c *pass.Context, k pass.Construct) {
	uses := flow.UsesIn(k.Body)
	for _, private := range slices.Concat(flow.PrivatesOf(k.Compute), ir.All[*ir.Private](k.Body)) {
		isUnset := private.Recipe.Kind == ir.PrivateRecipe && private.IsScalar() && !uses.Through(private).Writes
		isFollowed := func(user ir.Op) bool { return ir.Is[*ir.Load](user) && leadsToAccess(uses, user) }
		if !isUnset || !private.Type().Elem.IsDataPointer() || !slices.ContainsFunc(uses[private], isFollowed) {
			continue
		}
		c.Errorf(private.At,
			"'private(%s)' gives each copy a pointer with no value, which the region then follows; write 'private(%s)'",
			private.Name, c.Module.Notation.Section(private.Name, "0", "length"))
	}
}

// checkCaptures refuses a captured global that a routine uses, since on a CPU the routine would use the host's.
func checkCaptures(c *pass.Context, k pass.Construct) {
	for _, body := range flow.WithRoutines(k.Body)[1:] {
		body.EachUse(func(_ ir.Op, place *ir.Value) {
			global, ok := (*place).(*ir.Global)
			if !ok || !global.HasDeviceCopy() {
				return
			}
			for _, entry := range k.VisibleEntries() {
				if entry.Modifiers.Has(ir.Capture) && flow.VariableAt(flow.Origin(entry.Var)) == global.Host.Variable {
					entry.Modifiers &^= ir.Capture
					c.Errorf(entry.At,
						"'%s' cannot be captured, since a routine uses it by name; pass it as an argument", entry.Name)
				}
			}
		})
	}
}

// dropPrivateOriginals keeps a private clause from counting as a use, since its recipe never looks at the original.
func dropPrivateOriginals(k pass.Construct) {
	for _, private := range slices.Concat(flow.PrivatesOf(k.Compute), ir.All[*ir.Private](k.Body)) {
		if private.Recipe.Kind == ir.PrivateRecipe {
			private.Var = ir.Number(private.Var.Type(), 0)
		}
	}
	k.Body.RemoveUnused()
}

// clauseChooser decides the implicit clauses of one construct.
type clauseChooser struct {
	*pass.Context
	k pass.Construct
	// b builds just before the construct.
	b       *ir.Builder
	uses    flow.Uses
	aliases *alias.Analysis
	effects func() []alias.Reference
	// hoister computes values of the construct before it, and speller names them.
	hoister func() *flow.Hoister
	speller func() *pass.Speller
	// queuedResults has the scalars that some queued construct of the file may send back.
	queuedResults map[*ir.Variable]bool

	added []*ir.DataEntry
	// copies gives the private copy that takes the place of each firstprivate variable.
	copies map[ir.Value]ir.Value
}

func newClauseChooser(c *pass.Context, k pass.Construct, queuedResults map[*ir.Variable]bool) *clauseChooser {
	aliases := c.AliasesIn(k.Body)
	d := &clauseChooser{
		Context: c, k: k, uses: aliases.Uses, aliases: aliases, queuedResults: queuedResults,
		effects: sync.OnceValue(func() []alias.Reference { return aliases.Effects(k.Body) }),
		speller: sync.OnceValue(func() *pass.Speller { return c.SpellerOf(k.Body) }),
		copies:  map[ir.Value]ir.Value{},
	}
	d.hoister = sync.OnceValue(d.hostHoister)
	return d
}

func (d *clauseChooser) run() {
	d.k.Host.InsertBefore(d.k.Compute, func(b *ir.Builder) {
		d.b = b
		for _, v := range hostVariablesOf(d.k) {
			d.decide(v)
		}
		d.copyRoutineGlobals()
		d.waitForValues()
	})
	d.k.Body.Replace(d.copies)
	d.k.AddEntries(d.added)
	d.waitForCounters()
}

func (d *clauseChooser) decide(v *ir.HostVariable) {
	variable, clause := v.Variable, d.k.ClauseOf(v)
	firstUse := d.uses[v][0].Pos()
	hasNoClause := clause == ir.NoClause && len(d.k.Visible(v)) == 0
	if d.k.DefaultClause() == ir.DefaultNone && !isHidden(variable) && hasNoClause {
		d.Errorf(firstUse, "'%s' needs a data clause, since the construct has 'default(none)'", variable.Name)
	}
	if variable.Name == "signgam" && d.Module.File.IsInSystemHeader(variable.At) && d.SeparateKinds() != 0 {
		d.Errorf(firstUse, "'lgamma' does not set 'signgam' on a device with its own memory")
	}
	if variable.Type.IsScalar() {
		d.scalar(v, clause)
	} else {
		d.aggregate(v, clause)
	}
}

// isHidden reports whether a variable is none of the user's, as the length of an array is not.
func isHidden(variable *ir.Variable) bool { return variable.At == 0 }

func (d *clauseChooser) add(clause ir.Clause, operand ir.Operand) *ir.DataEntry {
	entry := implicitEntry(d.b, clause, operand)
	d.added = append(d.added, entry)
	return entry
}

func wholeOperand(v *ir.HostVariable) ir.Operand { return ir.Operand{Var: v, Name: v.Variable.Name} }
