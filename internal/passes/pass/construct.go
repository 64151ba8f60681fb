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
	// enclosing is the data constructs around it, innermost first.
	enclosing []*ir.Data
}

// Constructs goes through the compute constructs, in the order of the source.
func (c *Context) Constructs() iter.Seq[Construct] {
	var all []Construct
	for function := range c.HostFunctions() {
		all = appendConstructs(all, function.Body, nil)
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

func appendConstructs(all []Construct, region *ir.Region, enclosing []*ir.Data) []Construct {
	for _, o := range region.Ops {
		switch o := o.(type) {
		case *ir.Compute:
			all = append(all, Construct{o, region, enclosing})
		case *ir.Site:
			all = appendConstructs(all, o.Body, enclosing)
		case *ir.Data:
			all = appendConstructs(all, o.Body, append([]*ir.Data{o}, enclosing...))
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

// ClauseOf returns the innermost visible clause that names a variable itself, and not a member or a pointer's target.
func (k Construct) ClauseOf(variable *ir.HostVariable) ir.Clause {
	for _, entry := range k.Visible(variable) {
		if entry.Var == variable && !entry.IsSectionOfPointer() && entry.Clause != ir.Attach {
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
		if !mapsNothing && entry.Var == variable && entry.IsSectionOfPointer() == throughPointer {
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
