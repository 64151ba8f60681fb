package pass

import (
	"cmp"
	"iter"
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// Construct is a compute construct in its host function, before outlining.
type Construct struct {
	*ir.Compute
	// Host is the region that it stands in, with the ops of its clauses.
	Host *ir.Region
	// site is Host, or is around it if the site chooses among versions of the construct.
	site *ir.Site
	// enclosing is the data constructs around it, innermost first.
	enclosing []*ir.Data
}

// Constructs goes through the compute constructs, in the order of the source.
func (c *Context) Constructs() iter.Seq[Construct] {
	var all []Construct
	for function := range c.HostFunctions() {
		all = appendConstructs(all, Construct{Host: function.Body})
	}
	return func(yield func(Construct) bool) {
		for _, k := range all {
			c.Current = k.At
			if !yield(k) {
				return
			}
		}
	}
}

// appendConstructs goes through the Host of a construct that has all but its op.
func appendConstructs(all []Construct, around Construct) []Construct {
	for _, o := range around.Host.Ops {
		k := around
		switch o := o.(type) {
		case *ir.Compute:
			k.Compute = o
			all = append(all, k)
			continue
		case *ir.Site:
			k.site = o
		case *ir.Data:
			k.enclosing = append([]*ir.Data{o}, k.enclosing...)
		}
		for _, k.Host = range o.Regions() {
			if k.Host != nil {
				all = appendConstructs(all, k)
			}
		}
	}
	return all
}

// AddEntries lists some entries that have been built before the construct, and ends them after it.
func (k Construct) AddEntries(entries []*ir.DataEntry) {
	k.DataOperands = append(k.DataOperands, ir.Values(entries)...)
	k.Host.InsertAfter(k.Compute, func(b *ir.Builder) {
		for _, entry := range entries {
			if entry.Clause.HasExit() {
				ir.Do(b, &ir.DataExit{Entry: entry})
			}
		}
	})
}

// VisibleEntries returns the entries of the construct and of those around it.
func (k Construct) VisibleEntries() []*ir.DataEntry {
	entries := k.Entries()
	for _, data := range k.enclosing {
		entries = append(entries, data.Entries()...)
	}
	return entries
}

// Visible returns those of them that name a variable or a part of it.
func (k Construct) Visible(variable ir.Value) []*ir.DataEntry {
	return slices.DeleteFunc(k.VisibleEntries(), func(entry *ir.DataEntry) bool {
		return flow.Origin(entry.Var) != variable || entry.Modifiers.Has(ir.UnlessPresent)
	})
}

// objectOf returns an entry's variable, which may be an array that its bounds see in another shape.
func objectOf(entry *ir.DataEntry) ir.Value { return flow.Unreshaped(entry.Var) }

// BindingOf returns what gives a variable its address in the construct's site, or nil.
func (k Construct) BindingOf(variable ir.Value) *ir.Binding {
	for _, o := range k.site.Body.Ops {
		if binding, isBinding := o.(*ir.Binding); isBinding && binding.Variable == variable {
			return binding
		}
	}
	return nil
}

// ClauseOf returns the innermost visible clause that names a variable itself, and not a member or a pointer's target.
func (k Construct) ClauseOf(variable *ir.HostVariable) ir.Clause {
	for _, entry := range k.Visible(variable) {
		if objectOf(entry) == variable && !entry.IsSectionOfPointer() && entry.Clause != ir.Attach {
			return entry.Clause
		}
	}
	return variable.Variable.Declared
}

// OwnEntry returns the construct's entry for an object, or for the memory that a pointer points to, or nil.
func (k Construct) OwnEntry(variable ir.Value, throughPointer bool) ir.Value {
	for _, entry := range k.Entries() {
		mapsNothing := entry.Clause == ir.Attach || entry.Clause == ir.DevicePtr ||
			entry.Clause == ir.Snapshot && !entry.Modifiers.Has(ir.UnlessPresent)
		if !mapsNothing && objectOf(entry) == variable && entry.IsSectionOfPointer() == throughPointer {
			return entry
		}
	}
	return nil
}

// DefaultClause returns the innermost visible default clause.
func (k Construct) DefaultClause() ir.Default {
	clause := k.Default
	for _, data := range k.enclosing {
		clause = cmp.Or(clause, data.Default)
	}
	return clause
}
