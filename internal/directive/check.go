package directive

import (
	"slices"
	"strings"
)

// check applies the restrictions that concern one directive's clauses, and drops those at fault.
func (p *parser) check() {
	d := p.directive
	parsed := d.Clauses
	d.Clauses = nil
	for _, clause := range parsed {
		if p.checkAgainstEarlier(clause) && p.checkArguments(clause) {
			d.Clauses = append(d.Clauses, clause)
		}
	}
	needed := strings.Fields(directiveRules[d.Kind].needed)
	if len(needed) > 0 && d.Find(needed...) == nil && !p.lostClause && len(parsed) == len(d.Clauses) {
		p.Errorf(d.At, "OpenACC '%s' directive needs at least one of these clauses: %s", d.Kind, strings.Join(needed, ", "))
	}
	if d.Kind == Routine && d.Find(routineLevels...) == nil && !p.lostClause {
		p.Warnf(d.At, "acc-routine-level", "'routine' has no 'gang', 'worker', 'vector' or 'seq' clause; the level follows from its loops")
	}
	if private := d.Find("private"); d.Kind == Kernels && private != nil {
		p.Warnf(private.At, "acc-kernels-private", "'private' on 'kernels' is not standard OpenACC")
	}
	if gangs, reduction := d.Find("num_gangs"), d.Find("reduction"); gangs != nil && reduction != nil && len(gangs.Arguments) > 1 {
		p.Conflictf(reduction.At, gangs.At, "'reduction' cannot appear with a 'num_gangs' clause that has more than one argument")
	}
}

func (p *parser) checkAgainstEarlier(clause *Clause) bool {
	d := p.directive
	rule := clauseRules[clause.Name]
	if clause.Group != nil && !rule.perDevice {
		p.Conflictf(clause.At, clause.Group.At, "OpenACC '%s' clause may not follow 'device_type'", p.file.Text(clause.At))
		return false
	}
	for _, earlier := range d.Clauses {
		switch {
		case earlier.Group == nil && clause.Group != nil && slices.Contains(routineLevels, earlier.Name) && slices.Contains(routineLevels, clause.Name) && excludes(d.Kind, earlier.Name, clause.Name):
			p.Conflictf(clause.At, earlier.At, "OpenACC '%s' clause cannot appear with '%s', which holds for every device", clause.Name, earlier.Name)
		case earlier.Group != clause.Group:
			continue
		case earlier.Name == clause.Name && (!rule.repeats || d.Kind == Set):
			p.Conflictf(clause.At, earlier.At, "OpenACC '%s' clause cannot appear more than once on '%s' directive", clause.Name, d.Kind)
		case excludes(d.Kind, earlier.Name, clause.Name):
			p.Conflictf(clause.At, earlier.At, "OpenACC '%s' clause cannot appear with '%s'", clause.Name, earlier.Name)
		case earlier.Name == "device_type" && clause.Name == "device_type" && d.Kind != Init && d.Kind != Shutdown && sharesDevice(earlier, clause):
			p.Conflictf(clause.At, earlier.At, "a device is named in more than one 'device_type' clause")
		default:
			continue
		}
		return false
	}
	return true
}

func sharesDevice(a, b *Clause) bool {
	return a.Devices == AnyDevice && b.Devices == AnyDevice ||
		slices.ContainsFunc(a.Arguments, func(name Argument) bool { return b.Argument(name.Keyword) != nil })
}

func (p *parser) checkArguments(clause *Clause) bool {
	kind := p.directive.Kind
	switch clause.Name {
	case "num_gangs":
		if kind.Compute() == Kernels && len(clause.Arguments) > 1 {
			return p.fail(clause.At, "'num_gangs' on 'kernels' takes only one argument")
		}
	case "gang", "worker", "vector":
		for _, argument := range clause.Arguments {
			if kind == Routine && argument.Keyword != "dim" {
				return p.fail(argument.Expression.Start, "'%s' on 'routine' cannot have a '%s' argument", clause.Name, argument.Keyword)
			}
		}
	case "copyout":
		if kind == ExitData && clause.Has("zero") {
			return p.fail(clause.At, "'zero' has no meaning on 'exit data', which allocates nothing")
		}
	case "device_type":
		if kind == Set && len(clause.Arguments) != 1 {
			return p.fail(clause.At, "'device_type' on 'set' takes exactly one device")
		}
	case "use_device", "deviceptr", "link", "device_resident":
		for _, variable := range clause.Variables {
			if len(variable.Steps) > 0 && (clause.Name != "deviceptr" || variable.Steps[len(variable.Steps)-1].IsSection) {
				return p.fail(variable.Start, "'%s' takes names of variables, not '%s'", clause.Name, p.file.Spell(variable.Range))
			}
		}
	case "cache":
		for _, variable := range clause.Variables {
			if len(variable.Steps) == 0 || variable.Steps[len(variable.Steps)-1].Member != 0 {
				p.Warnf(variable.Start, "acc-cache-variable", "'cache' takes array elements and sections, not '%s'", p.file.Spell(variable.Range))
			}
		}
	}
	return true
}
