package passes

import (
	"cmp"
	"slices"
	"sync"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/recipe"
)

// implicitData gives a clause to each variable that a compute construct uses without one (section 2.6.2).
// A pointer is firstprivate, and stands for whatever is present at its target.
func (c *context) implicitData() {
	c.noteClauses()
	for _, k := range c.constructs() {
		for _, private := range slices.Concat(flow.PrivatesOf(k.Compute), ir.All[*ir.Private](k.Body)) {
			if private.Recipe.Kind == ir.PrivateRecipe {
				// Its recipe never looks at the original.
				private.Var = ir.Number(private.Var.Type(), 0)
			}
		}
		k.Body.RemoveUnused()
	}
	c.noteQueuedResults()
	for _, k := range c.constructs() {
		d := &attributes{context: c, construct: k, aliases: c.aliasesIn(k.Body), privates: map[ir.Value]ir.Value{}}
		d.uses = d.aliases.Uses
		d.effects = sync.OnceValue(func() []alias.Reference { return d.aliases.Effects(k.Body) })
		k.site.InsertBefore(k.Compute, func(b *ir.Builder) {
			d.Builder = b
			for _, v := range k.Body.Free() {
				if variable, ok := v.(*ir.HostVariable); ok {
					d.decide(variable)
				}
			}
			d.routineGlobals()
		})
		k.Body.Replace(d.privates)
		k.exit(d.added)
		d.waitForCounters()
	}
	c.warnOfUndeclaredGlobals()
	c.explainData()
}

// exit ends entries that have been added to the construct.
func (k construct) exit(entries []*ir.DataEntry) {
	k.site.InsertAfter(k.Compute, func(b *ir.Builder) {
		for _, entry := range entries {
			if k.DataOperands = append(k.DataOperands, entry); ir.DataClauses[entry.Clause].Exit != "" {
				ir.Do(b, &ir.DataExit{Entry: entry})
			}
		}
	})
}

func implicitEntry(b *ir.Builder, clause string, operand ir.Operand) *ir.DataEntry {
	operand.Implicit, operand.Bounds = true, slices.Clone(operand.Bounds)
	return ir.Emit(b, operand.Var.Type(), &ir.DataEntry{Operand: operand, Clause: clause, Structured: true})
}

// visible returns the entries of the construct and of those around it that name a variable or a part of it.
func (k construct) visible(variable ir.Value) (entries []*ir.DataEntry) {
	operands := k.DataOperands
	for _, data := range slices.Backward(k.enclosing) {
		operands = slices.Concat(operands, data.DataOperands)
	}
	for _, operand := range operands {
		if entry := operand.(*ir.DataEntry); flow.Origin(entry.Var) == variable && !isSnapshot(entry) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// clauseOf returns the innermost visible clause that names a variable with no member or section.
func (k construct) clauseOf(variable *ir.HostVariable) string {
	for _, entry := range k.visible(variable) {
		if entry.Var == variable && !flow.IsSectionOfPointer(entry.Operand) && entry.Clause != "attach" {
			return entry.Clause
		}
	}
	return variable.Variable.Declared
}

// ownEntry returns the construct's entry for an object, or for the memory that a pointer points to.
func (k construct) ownEntry(variable ir.Value, throughPointer bool) ir.Value {
	for _, operand := range k.DataOperands {
		entry := operand.(*ir.DataEntry)
		isMapped := isSnapshot(entry) || !slices.Contains([]string{"attach", "deviceptr", "firstprivate"}, entry.Clause)
		if isMapped && entry.Var == variable && flow.IsSectionOfPointer(entry.Operand) == throughPointer {
			return entry
		}
	}
	return nil
}

func (k construct) defaultClause() string {
	clause := k.Default
	for _, data := range slices.Backward(k.enclosing) {
		clause = cmp.Or(clause, data.Default)
	}
	return clause
}

// attributes decides the implicit clauses of one construct, and builds them before it.
type attributes struct {
	*context
	construct
	*ir.Builder
	uses     flow.Uses
	aliases  *alias.Analysis
	effects  func() []alias.Reference
	added    []*ir.DataEntry
	privates map[ir.Value]ir.Value
}

func (d *attributes) add(clause string, operand ir.Operand) {
	d.added = append(d.added, implicitEntry(d.Builder, clause, operand))
}

func (d *attributes) decide(v *ir.HostVariable) {
	variable, clause := v.Variable, d.clauseOf(v)
	if d.defaultClause() == "none" && variable.At != 0 && clause == "" && len(d.visible(v)) == 0 {
		d.Errorf(d.uses[v][0].Pos(), "'%s' needs a data clause, since the construct has 'default(none)'", variable.Name)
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
		Recipe:  recipe.For(d.module, ir.FirstprivateRecipe, "", v.Variable.Type, 0),
	})
	if v.Variable.At != 0 {
		private.Variable = v.Variable
	}
	d.Privates, d.privates[v] = append(d.Privates, private), private
}

func (d *attributes) aggregateClause() string {
	if d.defaultClause() == "present" {
		return "present"
	}
	return "copy"
}

func (d *attributes) aggregate(v *ir.HostVariable, visibleClause string) {
	variable := v.Variable
	d.attachMembers(v, func() ir.Value { return v }, variable.Name+".")
	if d.ownEntry(v, false) != nil || !variable.Type.IsComplete() {
		return
	}
	operand := ir.Operand{Var: v, Name: variable.Name}
	if variable.Bytes != nil {
		bytes := d.Load(ir.Emit(d.Builder, ir.PointerTo(ir.Long), &ir.HostVariable{Variable: variable.Bytes}))
		operand.Var = d.Convert(v, ir.PointerTo(ir.ArrayOf(ir.Byte.Qualified(variable.Type.Innermost().Qualifiers), ir.UnknownLength)))
		operand.Bounds = []ir.Value{ir.Emit(d.Builder, ir.BoundsType, &ir.Bounds{Lower: ir.Index(0), Extent: bytes})}
	}
	if visibleClause == "no_create" {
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
	if !onlyMembers || d.ownEntry(v, true) != nil {
		return
	}
	clause := d.aggregateClause()
	if clause == "copy" && !isWritten {
		clause = "copyin"
	}
	one := ir.Emit(d.Builder, ir.BoundsType, &ir.Bounds{Lower: ir.Index(0), Extent: ir.Index(1)})
	d.add(clause, ir.Operand{Var: v, Bounds: []ir.Value{one}, Name: v.Variable.Name + "[0:1]"})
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
			d.add("attach", ir.Operand{Var: address(), Name: name})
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
				if !isDeviceVariable(symbol) || symbol.Host.Variable.Declared != "" || !symbol.Elem.IsComplete() || symbol.Elem.HasVariableSize() {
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
		d.add(map[bool]string{false: "copyin", true: "copy"}[isWritten[global]], ir.Operand{Var: global, Name: global.Host.Variable.Name})
	}
}

func (c *context) warnOfUndeclaredGlobals() {
	warned := map[*ir.Global]bool{}
	for _, routine := range c.routines() {
		routine.Body.EachUse(func(user ir.Op, place *ir.Value) {
			global, ok := (*place).(*ir.Global)
			if !ok || !routine.HasDirective || user == nil || warned[global] || !isDeviceVariable(global) || global.Host.After != 0 {
				return
			}
			if variable := global.Host.Variable; variable.Declared == "" && !variable.Type.Is(ir.Const) && !c.File.IsInSystemHeader(variable.At) {
				warned[global] = true
				c.Warnf(user.Pos(), "acc-undeclared-global", "the routine '%s' uses '%s', which has no 'declare' directive; a region that calls it copies the variable if it is not present", routine.SourceName, variable.Name)
			}
		})
	}
}

// isDeviceVariable reports whether a device with its own memory may have its own copy of a global.
func isDeviceVariable(global *ir.Global) bool {
	return global.Host != nil && global.Host.Variable != nil && global.Host.Variable.Declared != "deviceptr"
}
