package ir

import (
	"fmt"
	"strings"
)

func (p *printer) describeACC(o Op) (text, attributes string) {
	switch o := o.(type) {
	case *Site:
		return "cir.scope", fmt.Sprintf("site = %d", o.Index)
	case *Bounds:
		return "acc.bounds" + p.group("lowerbound", o.Lower) + p.group("extent", o.Extent) + p.group("length", o.Length) +
			p.group("stride", Index(1)) + p.group("startIdx", Index(0)), ""
	case *BoundsPart:
		return fmt.Sprintf("acc.get_%s %s", o.Part, p.value(o.Bounds)), ""
	case *DataEntry:
		name := DataClauses[o.Clause].Entry
		if o.Clause == "copyout" && !o.Structured {
			name = "getdeviceptr"
		}
		return "acc." + name + p.group("varPtr", o.Var) + p.bounds(o.Bounds), dataAttributes(o, name)
	case *DataExit:
		entry := o.Entry.(*DataEntry)
		name := DataClauses[entry.Clause].Exit
		text = "acc." + name + p.group("accPtr", entry) + p.bounds(entry.Bounds)
		if name == "copyout" || name == "update_host" {
			text += " to" + p.group("varPtr", entry.Var)
		}
		return text, dataAttributes(entry, name)
	case *DevicePointer:
		return "acc.deviceptr_of " + p.value(o.Host) + p.group("entry", o.Entry), fmt.Sprintf("name = %q", o.Name)
	case *Private:
		return fmt.Sprintf("acc.%s%s%s recipe(@%s)", o.Recipe.Kind, p.group("varPtr", o.Var), p.bounds(o.Bounds), o.Recipe.Name),
			flag(o.Implicit, "implicit = true") + fmt.Sprintf(", name = %q", o.Name)
	case *Allocate:
		return "acc.allocate " + p.value(o.Bytes), flag(o.Shared, "shared")
	case *Release:
		return "acc.release " + p.value(o.Memory), flag(o.Shared, "shared")
	case *Executable:
		name := strings.NewReplacer(" ", "_", "declare", "global_declare").Replace(o.Name)
		return "acc." + name + p.clauses(&o.Clauses), flag(o.Finalize, "finalize") + flag(o.IfPresent, "ifPresent")
	case *Data:
		return "acc." + o.Name + p.clauses(&o.Clauses), ""
	case *UseDevice:
		return "acc.use_device" + p.group("varPtr", o.Host), flag(o.IfPresent, "ifPresent") + fmt.Sprintf(", name = %q", o.Name)
	case *Control:
		return "acc." + o.Name + p.group("device_num", o.Number) + p.group("default_async", o.DefaultAsync),
			flag(o.Kinds != 0, fmt.Sprintf("kinds = %d", o.Kinds))
	case *Compute:
		text = "acc." + o.Construct
		if o.Combined {
			text += " combined(loop)"
		}
		return text + p.clauses(&o.Clauses) + p.group("self", o.Self) + p.group("num_gangs", o.NumGangs...) +
			p.group("num_workers", o.NumWorkers) + p.group("vector_length", o.VectorLength) + p.privates(o.Privates) +
			p.group("arguments", o.Arguments...), join(o.Code, func(f *Function) string { return "@" + f.Name })
	case *Loop:
		return p.loop(o), string(o.Mode)
	case *Gangs:
		return "acc.gangs" + p.group("counts", o.Counts[:]...) + p.privates(o.Privates), ""
	case *GangInfo:
		return "acc.gang_info", ""
	case *OnDevice:
		return "acc.on_device", fmt.Sprintf("kinds = %d", o.Kinds)
	case *AtomicUpdate:
		return "acc.atomic.update " + p.value(o.Address), ""
	case *Critical:
		return "acc.critical " + p.value(o.Address), ""
	}
	panic(fmt.Sprintf("no printed form for %T", o))
}

func dataAttributes(entry *DataEntry, opName string) string {
	clause := map[string]string{"host": "update_host", "device": "update_device"}[entry.Clause]
	if clause == "" {
		clause = entry.Clause
	}
	return flag(clause != opName, fmt.Sprintf("dataClause = #acc<data_clause acc_%s>", clause)) +
		flag(entry.Implicit, "implicit = true") +
		flag(len(entry.Modifiers) > 0, fmt.Sprintf("modifiers = #acc<data_clause_modifier %s>", strings.Join(entry.Modifiers, ","))) +
		fmt.Sprintf(", name = %q", entry.Name) + flag(!entry.Structured, "structured = false")
}

func (p *printer) bounds(bounds []Value) string {
	if len(bounds) == 0 {
		return ""
	}
	return " bounds(" + p.values(bounds...) + ")"
}

func (p *printer) clauses(c *Clauses) string {
	text := p.group("if", c.If) + p.group("async", c.Async) + p.group("wait_devnum", c.WaitDevice) + p.group("wait", c.Waits...)
	if c.WaitAll && c.Name != "wait" {
		text += " wait"
	}
	if c.Default != "" {
		text += " default(" + c.Default + ")"
	}
	return text + p.group("dataOperands", c.DataOperands...)
}

func (p *printer) privates(privates []Value) string {
	text := ""
	for _, kind := range []RecipeKind{PrivateRecipe, FirstprivateRecipe, ReductionRecipe} {
		var ofKind []Value
		for _, private := range privates {
			if private.(*Private).Recipe.Kind == kind {
				ofKind = append(ofKind, private)
			}
		}
		text += p.group(string(kind), ofKind...)
	}
	return text
}

// String names the outermost level of the set, or is "seq".
func (l Level) String() string {
	switch {
	case l&Gang != 0:
		return "gang"
	case l&Worker != 0:
		return "worker"
	case l&Vector != 0:
		return "vector"
	}
	return "seq"
}

func (p *printer) loop(o *Loop) string {
	text := "acc.loop"
	if o.Combined != "" {
		text += " combined(" + o.Combined + ")"
	}
	for _, level := range []Level{Gang, Worker, Vector} {
		if o.Level&level != 0 {
			text += " " + level.String()
		}
	}
	if o.GangDimension > 1 {
		text += fmt.Sprintf(" dim(%d)", o.GangDimension)
	}
	text += p.group("static", o.Chunk) + p.group("num", o.NumGangs) + p.privates(o.Privates)
	for _, d := range o.Dimensions {
		text += p.group("from", d.First) + p.group("step", d.Step) + p.group("count", d.Count) + p.group("tile", d.Tile)
	}
	return text
}
