package region

import (
	"slices"
	"sync"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/recipe"
)

// ImplicitData gives a clause to each variable that a compute construct uses without one (section 2.6.2).
// A pointer is firstprivate, and stands for whatever is present at its target.
func ImplicitData(c *pass.Context) {
	noteClauses(c)
	for k := range c.Constructs() {
		for _, private := range slices.Concat(flow.PrivatesOf(k.Compute), ir.All[*ir.Private](k.Body)) {
			if private.Recipe.Kind == ir.PrivateRecipe {
				// Its recipe never looks at the original.
				private.Var = ir.Number(private.Var.Type(), 0)
			}
		}
		k.Body.RemoveUnused()
	}
	queuedResults := noteQueuedResults(c)
	for k := range c.Constructs() {
		d := &attributes{Context: c, Construct: k, queuedResults: queuedResults, aliases: c.AliasesIn(k.Body), privates: map[ir.Value]ir.Value{}}
		d.uses = d.aliases.Uses
		d.effects = sync.OnceValue(func() []alias.Reference { return d.aliases.Effects(k.Body) })
		k.Host.InsertBefore(k.Compute, func(b *ir.Builder) {
			d.Builder = b
			for _, v := range k.Body.Free() {
				if variable, ok := v.(*ir.HostVariable); ok {
					d.decide(variable)
				}
			}
			d.routineGlobals()
		})
		k.Body.Replace(d.privates)
		k.AddEntries(d.added)
		d.waitForCounters()
	}
	warnOfUndeclaredGlobals(c)
	explainData(c)
}

func implicitEntry(b *ir.Builder, clause ir.Clause, operand ir.Operand) *ir.DataEntry {
	operand.Implicit, operand.Bounds = true, slices.Clone(operand.Bounds)
	return ir.Emit(b, operand.Var.Type(), &ir.DataEntry{Operand: operand, Clause: clause, Structured: true})
}

// attributes decides the implicit clauses of one construct, and builds them before it.
type attributes struct {
	*pass.Context
	pass.Construct
	*ir.Builder
	uses          flow.Uses
	queuedResults map[*ir.Variable]bool
	aliases       *alias.Analysis
	effects       func() []alias.Reference
	added         []*ir.DataEntry
	privates      map[ir.Value]ir.Value
}

func (d *attributes) add(clause ir.Clause, operand ir.Operand) {
	d.added = append(d.added, implicitEntry(d.Builder, clause, operand))
}

func (d *attributes) decide(v *ir.HostVariable) {
	variable, clause := v.Variable, d.ClauseOf(v)
	if d.DefaultClause() == ir.DefaultNone && variable.At != 0 && clause == ir.NoClause && len(d.Visible(v)) == 0 {
		d.Errorf(d.uses[v][0].Pos(), "'%s' needs a data clause, since the construct has 'default(none)'", variable.Name)
	}
	if variable.Name == "signgam" && d.Module.File.IsInSystemHeader(variable.At) && d.SeparateKinds() != 0 {
		d.Errorf(d.uses[v][0].Pos(), "'lgamma' does not set 'signgam' on a device with its own memory")
	}
	if variable.Type.IsScalar() {
		d.scalar(v, clause)
	} else {
		d.aggregate(v, clause)
	}
}

func (d *attributes) firstprivate(v *ir.HostVariable) {
	private := ir.Emit(d.Builder, v.Type(), &ir.Private{
		Operand: ir.Operand{Var: v, Name: v.Variable.Name, Implicit: true},
		Recipe:  recipe.For(d.Module, ir.FirstprivateRecipe, "", v.Variable.Type, 0),
	})
	if v.Variable.At != 0 {
		private.Variable = v.Variable
	}
	d.Privates, d.privates[v] = append(d.Privates, private), private
}

func (d *attributes) aggregateClause() ir.Clause {
	if d.DefaultClause() == ir.DefaultPresent {
		return ir.Present
	}
	return ir.CopyClause
}

func (d *attributes) aggregate(v *ir.HostVariable, visibleClause ir.Clause) {
	variable := v.Variable
	d.attachMembers(v, func() ir.Value { return v }, variable.Name+".")
	if d.OwnEntry(v, false) != nil || !variable.Type.IsComplete() {
		return
	}
	operand := ir.Operand{Var: v, Name: variable.Name}
	if variable.Bytes != nil {
		bytes := d.Load(ir.Emit(d.Builder, ir.PointerTo(ir.Long), &ir.HostVariable{Variable: variable.Bytes}))
		operand.Var = d.Convert(v, ir.PointerTo(ir.ArrayOf(ir.Byte.Qualified(variable.Type.Innermost().Qualifiers), ir.UnknownLength)))
		operand.Bounds = []ir.Value{d.Section(ir.Index(0), bytes)}
	}
	if visibleClause == ir.NoCreate {
		d.add(visibleClause, operand)
	} else {
		d.add(d.aggregateClause(), operand)
	}
}

// pointee maps the one struct that a pointer is only used to reach the members of.
func (d *attributes) pointee(v *ir.HostVariable) {
	if t := v.Variable.Type.Elem; t.Kind != ir.RecordKind || !t.IsComplete() || d.uses.Through(v).Writes {
		return
	}
	onlyMembers, isWritten := true, false
	for _, load := range d.uses[v] {
		d.attachMembers(load, func() ir.Value { return d.Load(v) }, v.Variable.Name+"->")
		isWritten = isWritten || d.uses.Through(load).Writes
		for _, user := range d.uses[load] {
			member, isMember := user.(*ir.GetMember)
			onlyMembers = onlyMembers && (isMember && !isOpenEnded(member) || user.Type().Kind == ir.BoolKind)
		}
	}
	if !onlyMembers || d.OwnEntry(v, true) != nil {
		return
	}
	clause := d.aggregateClause()
	if clause == ir.CopyClause && !isWritten {
		clause = ir.CopyIn
	}
	one := d.Section(ir.Index(0), ir.Index(1))
	d.add(clause, ir.Operand{Var: v, Bounds: []ir.Value{one}, Name: d.Module.Notation.Section(v.Variable.Name, "0", "1"), Array: v.Variable.Name})
}

// isOpenEnded reports whether a member is an array that may reach past its struct.
func isOpenEnded(member *ir.GetMember) bool {
	t := member.Field().Type
	return t.Kind == ir.ArrayKind && t.Len <= 1 && member.Index == len(member.Base.Type().Elem.Record.Fields)-1
}

// attachMembers attaches the pointer members that the construct loads from a struct, in case their
// targets were mapped before it. onHost builds the struct's address.
func (d *attributes) attachMembers(record ir.Value, onHost func() ir.Value, prefix string) {
	for _, user := range d.uses[record] {
		member, ok := user.(*ir.GetMember)
		if !ok {
			continue
		}
		name, address := prefix+member.Field().Name, func() ir.Value { return d.Member(onHost(), member.Index) }
		if !member.Field().Type.IsDataPointer() {
			d.attachMembers(member, address, name+".")
		} else if d.uses.Through(member).Reads && !slices.ContainsFunc(d.added, func(entry *ir.DataEntry) bool { return entry.Name == name }) {
			d.add(ir.Attach, ir.Operand{Var: address(), Name: name})
		}
	}
}

// routineGlobals copies the variables that the construct's routines use with no declare directive.
func (d *attributes) routineGlobals() {
	seen := map[ir.Value]bool{}
	var globals []*ir.Global
	isWritten := map[*ir.Global]bool{}
	var search func(*ir.Region)
	search = func(region *ir.Region) {
		var uses flow.Uses
		region.EachUse(func(_ ir.Op, place *ir.Value) {
			switch symbol := (*place).(type) {
			case *ir.Function:
				if !seen[symbol] {
					seen[symbol] = true
					search(symbol.Body)
				}
			case *ir.Global:
				if !symbol.HasDeviceCopy() || symbol.Host.Variable.Declared != ir.NoClause || !symbol.Elem.IsComplete() || symbol.Elem.HasVariableSize() {
					return
				}
				if uses == nil {
					uses = flow.UsesIn(region)
				}
				if isWritten[symbol] = isWritten[symbol] || uses.Through(symbol).Writes; !seen[symbol] {
					seen[symbol], globals = true, append(globals, symbol)
				}
			}
		})
	}
	search(d.Body)
	for _, global := range globals {
		d.add(map[bool]ir.Clause{false: ir.CopyIn, true: ir.CopyClause}[isWritten[global]], ir.Operand{Var: global, Name: global.Host.Variable.Name})
	}
}

func warnOfUndeclaredGlobals(c *pass.Context) {
	warned := map[*ir.Global]bool{}
	for routine := range c.Routines() {
		routine.Body.EachUse(func(user ir.Op, place *ir.Value) {
			global, ok := (*place).(*ir.Global)
			if !ok || !routine.HasDirective || user == nil || warned[global] || !global.HasDeviceCopy() || global.Host.IsLocal {
				return
			}
			if variable := global.Host.Variable; variable.Declared == ir.NoClause && !variable.Type.Is(ir.Const) && !c.Module.File.IsInSystemHeader(variable.At) {
				warned[global] = true
				c.Warnf(user.Pos(), "acc-undeclared-global", "the routine '%s' uses '%s', which has no 'declare' directive; a region that calls it copies the variable if it is not present", routine.SourceName, variable.Name)
			}
		})
	}
}
