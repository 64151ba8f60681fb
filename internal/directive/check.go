package directive

import (
	"slices"
	"strings"

	"accgo/internal/ir"
	"accgo/internal/source"
)

// Reporter takes the diagnostics of Check.
type Reporter interface {
	Errorf(at source.Pos, format string, args ...any)
	Warnf(at source.Pos, name, format string, args ...any)
	// Conflictf reports an error, with a note at the earlier place that it clashes with.
	Conflictf(at, earlier source.Pos, format string, args ...any)
}

type checker struct {
	Reporter
	*Directive
}

// Check applies the restrictions that concern one directive's clauses, and drops those at fault.
// lostClause says that the parser dropped one already, so that the lack of a clause proves nothing.
func (d *Directive) Check(report Reporter, lostClause bool) {
	c := checker{report, d}
	parsed := d.Clauses
	d.Clauses = nil
	for _, clause := range parsed {
		if c.fitsEarlierClauses(clause) && c.hasValidArguments(clause) {
			d.Clauses = append(d.Clauses, clause)
		}
	}
	if !lostClause && len(parsed) == len(d.Clauses) {
		c.checkNeeded()
	}
	if !lostClause && d.Kind == Routine && d.Find(RoutineLevels...) == nil {
		c.Warnf(d.At, "acc-routine-level",
			"'routine' has no 'gang', 'worker', 'vector' or 'seq' clause; the level follows from its loops")
	}
	if private := d.Find(PrivateClause); private != nil && d.Kind == Kernels {
		c.Warnf(private.At, "acc-kernels-private", "'private' on 'kernels' is not standard OpenACC")
	}
	gangs, reduction := d.Find(NumGangsClause), d.Find(ReductionClause)
	if gangs != nil && reduction != nil && len(gangs.Arguments) > 1 {
		c.Conflictf(reduction.At, gangs.At,
			"'reduction' cannot appear with a 'num_gangs' clause that has more than one argument")
	}
}

func (c checker) checkNeeded() {
	needed := directiveRules[c.Kind].needed
	if len(needed) == 0 || c.Find(needed...) != nil {
		return
	}
	var names []string
	for _, name := range needed {
		names = append(names, string(name))
	}
	if c.Kind == Data {
		c.Warnf(c.At, "acc-empty-data", "this 'data' has no data clause, so it has no effect")
		return
	}
	c.Errorf(c.At, "OpenACC '%s' directive needs at least one of these clauses: %s", c.Kind, strings.Join(names, ", "))
}

func (c checker) fitsEarlierClauses(clause *Clause) bool {
	if clause.Group != nil && !clause.Name.Rule().perDevice {
		c.Conflictf(clause.At, clause.Group.At, "OpenACC '%s' clause may not follow 'device_type'", clause.Spelling)
		return false
	}
	return !slices.ContainsFunc(c.Clauses, func(earlier *Clause) bool { return c.reportClash(earlier, clause) })
}

// reportClash reports an error and returns true if two clauses cannot stand together.
func (c checker) reportClash(earlier, clause *Clause) bool {
	conflictf := func(format string, args ...any) { c.Conflictf(clause.At, earlier.At, format, args...) }
	areExclusive := excludes(c.Kind, earlier.Name, clause.Name)
	areLevels := slices.Contains(RoutineLevels, earlier.Name) && slices.Contains(RoutineLevels, clause.Name)
	areGroups := earlier.Name == DeviceTypeClause && clause.Name == DeviceTypeClause && !SelectsDevices(c.Kind)
	switch {
	case earlier.Group == nil && clause.Group != nil && areLevels && areExclusive:
		conflictf("OpenACC '%s' clause cannot appear with '%s', which holds for every device",
			clause.Name, earlier.Name)
	case earlier.Group != clause.Group:
		return false
	case earlier.Name == clause.Name && (!clause.Name.Rule().repeats || c.Kind == Set):
		conflictf("OpenACC '%s' clause cannot appear more than once on '%s' directive", clause.Name, c.Kind)
	case areExclusive:
		conflictf("OpenACC '%s' clause cannot appear with '%s'", clause.Name, earlier.Name)
	case areGroups && shareDevice(earlier, clause):
		conflictf("a device is named in more than one 'device_type' clause")
	default:
		return false
	}
	return true
}

func shareDevice(a, b *Clause) bool {
	isInB := func(name string) bool { return slices.Contains(b.DeviceNames, name) }
	return a.Devices == AnyDevice && b.Devices == AnyDevice || slices.ContainsFunc(a.DeviceNames, isInB)
}

func (c checker) fail(at source.Pos, format string, args ...any) bool {
	c.Errorf(at, format, args...)
	return false
}

func (c checker) hasValidArguments(clause *Clause) bool {
	if clause.Modifiers.Has(ir.Capture) && c.Kind != Data && !c.Kind.IsCompute() {
		return c.fail(clause.At, "'capture' is valid only on 'data' and on compute constructs")
	}
	switch clause.Name {
	case NumGangsClause:
		if c.Kind.Construct() == Kernels && len(clause.Arguments) > 1 {
			return c.fail(clause.At, "'num_gangs' on 'kernels' takes only one argument")
		}
	case GangClause, WorkerClause, VectorClause:
		for _, argument := range clause.Arguments {
			if c.Kind == Routine && argument.Keyword != Dim {
				return c.fail(argument.Expression.Start,
					"'%s' on 'routine' cannot have a '%s' argument", clause.Name, argument.Keyword)
			}
		}
	case CopyOutClause:
		if c.Kind == ExitData && clause.Modifiers.Has(ir.Zero) {
			return c.fail(clause.At, "'zero' has no meaning on 'exit data', which allocates nothing")
		}
	case DeviceTypeClause:
		if c.Kind == Set && len(clause.DeviceNames) != 1 {
			return c.fail(clause.At, "'device_type' on 'set' takes exactly one device")
		}
	case DevicePtrClause, LinkClause, DeviceResidentClause:
		return c.hasOnlyNames(clause)
	case CacheClause:
		for _, v := range clause.Variables {
			if !v.EndsInSubscript() {
				c.Warnf(v.Start, "acc-cache-variable", "'cache' takes array elements and sections, not '%s'", v.Text)
			}
		}
	}
	return true
}

// hasOnlyNames lets deviceptr name a pointer that is a member or an element too.
func (c checker) hasOnlyNames(clause *Clause) bool {
	for _, v := range clause.Variables {
		if len(v.Steps) > 0 && (clause.Name != DevicePtrClause || v.Steps[len(v.Steps)-1].IsSection) {
			return c.fail(v.Start, "'%s' takes names of variables, not '%s'", clause.Name, v.Text)
		}
	}
	return true
}
