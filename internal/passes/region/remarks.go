package region

import (
	"fmt"
	"slices"
	"strings"

	"accgo/internal/analysis/depend"
	"accgo/internal/analysis/flow"
	"accgo/internal/device"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
)

// explainData says what each clause moves, and which clauses were implied.
func explainData(c *pass.Context) {
	for _, function := range c.Module.Functions {
		if function.Role != ir.HostOutline || !c.WantsRemarks {
			continue
		}
		function.Body.Walk(func(o ir.Op) bool {
			switch o := o.(type) {
			case *ir.Data:
				explainEntries(c, &o.Clauses)
			case *ir.Executable:
				explainEntries(c, &o.Clauses)
			case *ir.Compute:
				c.Remark(o.Pos(), source.RegionTopic, fmt.Sprintf("'%s' region in '%s', built for %s", o.Construct(), o.Function, deviceNames(c)))
				explainEntries(c, &o.Clauses)
				explainPrivates(c, o)
				return false
			}
			return true
		})
	}
}

func deviceNames(c *pass.Context) string {
	if c.Module.Kinds()&^device.Shared == 0 {
		return "the host's memory only, where data clauses move nothing"
	}
	return "a device with its own memory"
}

var transfers = map[ir.Clause]string{
	ir.CopyClause: "copied in and out, unless already present", ir.ReductionCopy: "copied in and out, unless already present",
	ir.CopyIn: "copied in, unless already present", ir.CopyOut: "copied out, unless it stays present",
	ir.Create: "allocated, unless already present", ir.Present: "must be present", ir.NoCreate: "used if present",
	ir.UpdateDevice: "copied in", ir.UpdateHost: "copied out", ir.DevicePtr: "already a device address",
	ir.Attach: "attached", ir.Detach: "detached", ir.Delete: "released",
}

func explainEntries(c *pass.Context, clauses *ir.Clauses) {
	for _, operand := range clauses.DataOperands {
		entry := operand.(*ir.DataEntry)
		if entry.Modifiers.Has(ir.UnlessPresent) {
			c.Remark(clauses.At, source.DataTopic, "implicit firstprivate("+entry.Name+"): passed by value, unless already present")
		} else if transfer := transfers[entry.Clause]; transfer != "" && !(entry.Implicit && entry.Clause == ir.Attach) {
			c.Remark(clauses.At, source.DataTopic, fmt.Sprintf("%s%s(%s): %s", implicitly(entry.Implicit), strings.Replace(entry.Clause.String(), "reduction", "copy", 1), entry.Name, transfer))
		}
	}
}

func implicitly(isImplicit bool) string { return map[bool]string{true: "implicit "}[isImplicit] }

func explainPrivates(c *pass.Context, compute *ir.Compute) {
	var values []string
	for _, private := range flow.PrivatesOf(compute) {
		if !private.Implicit {
			c.Remark(compute.At, source.DataTopic, spellClause(private))
		} else if private.Variable != nil && !private.Variable.Type.IsDataPointer() {
			values = append(values, private.Name)
		}
	}
	if len(values) > 0 {
		c.Remark(compute.At, source.DataTopic, "implicit firstprivate("+strings.Join(values, ", ")+"): passed by value")
	}
}

func spellClause(private *ir.Private) string {
	operator := ""
	if private.Recipe.Kind == ir.ReductionRecipe {
		operator = string(flow.AsInClause(private.Recipe.Operator)) + ":"
	}
	return fmt.Sprintf("%s%s(%s%s)", implicitly(private.Implicit), private.Recipe.Kind, operator, private.Name)
}

// explainSchedule says how each loop is shared out. Those that analysis left in order have their own remarks.
func explainSchedule(c *pass.Context, body *ir.Region) {
	for _, loop := range ir.All[*ir.Loop](body) {
		if !c.WantsRemarks || loop.IsQuiet || loop.Mode == ir.Seq && (!loop.Directive.IsLoop() || len(loop.Dimensions) > 0) {
			continue
		}
		text := "loop runs in order"
		if loop.Mode == ir.Independent {
			text = "loop is independent" + map[bool]string{true: " by analysis", false: " by its directive"}[loop.IsProved]
			if len(loop.Dimensions) > 1 {
				text += fmt.Sprintf(", in %d dimensions", len(loop.Dimensions))
			}
			if loop.Level != 0 {
				text += "; schedule: " + loop.Level.String()
			} else {
				text += "; schedule: within one gang"
			}
		}
		for _, private := range flow.PrivatesOf(loop) {
			text += "; " + spellClause(private)
		}
		c.Remark(loop.Pos(), source.LoopTopic, text)
	}
}

const inOrder = "loop runs in order, since "

func scalarNotes(loop *ir.Loop, scalar ir.Value) (notes []source.Note) {
	name, uses := nameOf(scalar), flow.UsesIn(loop.Body)
	for _, kind := range []string{"written", "read"} {
		if i := slices.IndexFunc(uses[scalar], func(o ir.Op) bool { _, isLoad := o.(*ir.Load); return isLoad == (kind == "read") }); i >= 0 {
			notes = append(notes, source.Note{At: uses[scalar][i].Pos(), Text: fmt.Sprintf("'%s' is %s here", name, kind)})
		}
	}
	return notes
}

func explainScalar(c *pass.Context, loop *ir.Loop, carried carriedScalar) {
	name, uses := nameOf(carried.scalar), flow.UsesIn(loop.Body)
	text := fmt.Sprintf("'%s' is set by only some iterations, and is used after the loop; add 'private(%[1]s)' if it is not needed there", name)
	if match := flow.MatchReduction(loop.Body, uses, carried.scalar); match != nil {
		change := "would round '%s' differently"
		if match.Order() == flow.RarelyNeedsOrder {
			change = "could change what NaN or a signed zero does to '%s'"
		}
		text = fmt.Sprintf("sharing it out "+change+"; add '#pragma acc loop reduction(%s:%[1]s)' to allow that", name, match.Operator)
	} else if carried.isRead {
		text = fmt.Sprintf("'%s' is carried from one iteration to the next; compute it from the counter, or add 'private(%[1]s)' if each iteration sets it first", name)
	}
	c.Remark(loop.Pos(), source.LoopTopic, inOrder+text, scalarNotes(loop, carried.scalar)...)
}

func notesOn(conflict *depend.Conflict) (notes []source.Note) {
	for _, m := range []depend.Mention{conflict.Write, conflict.Other} {
		notes = append(notes, source.Note{At: m.Op.Pos(), Text: fmt.Sprintf("'%s' is %s here", m.Name, map[bool]string{true: "written", false: "read"}[m.Writes])})
	}
	return notes
}

func explainConflict(c *pass.Context, loop *ir.Loop, conflict *depend.Conflict) {
	const orAssert = "add '#pragma acc loop independent' if "
	switch write, other := conflict.Write, conflict.Other; conflict.Kind {
	case depend.SameElement:
		lift := orAssert + "they never do"
		if write.IsObject {
			lift += fmt.Sprintf(", or 'private(%s)' if it is scratch space", write.Name)
		}
		c.Remark(loop.Pos(), source.LoopTopic, fmt.Sprintf(inOrder+"two iterations may use one element of '%s'; %s", write.Name, lift), notesOn(conflict)...)
	case depend.Overlap:
		c.Remark(loop.Pos(), source.LoopTopic, fmt.Sprintf(inOrder+"'%s' may overlap '%s', and their ranges cannot be tested; declare the pointers 'restrict', or %sthey never overlap", write.Name, other.Name, orAssert), notesOn(conflict)...)
	case depend.Obstacle:
		what := "a volatile access or a label"
		if _, isCall := write.Op.(*ir.Call); isCall {
			what = "a call"
		}
		c.Remark(loop.Pos(), source.LoopTopic, inOrder+"it has "+what+" whose effects are not known; "+orAssert+"its iterations are", source.Note{At: write.Op.Pos(), Text: "that is here"})
	case depend.TooLarge:
		c.Remark(loop.Pos(), source.LoopTopic, inOrder+"its subscripts are too many or too large to analyse; "+orAssert+"its iterations are")
	}
}

func spellTests(tests *depend.Tests) string {
	if names := tests.Names(); len(names) > 1 {
		return "'" + strings.Join(names[:len(names)-1], "', '") + "' and '" + names[len(names)-1] + "' do not overlap"
	} else if len(names) == 1 {
		return "the rows of '" + names[0] + "' do not overlap"
	}
	return "the sizes keep its subscripts apart"
}

func explainTests(c *pass.Context, loop ir.Op, tests *depend.Tests, forDevices bool) {
	where := map[bool]string{true: "on a device with its own memory, "}[forDevices]
	c.Remark(loop.Pos(), source.LoopTopic, where+"loop is shared out if a test at run time finds that "+spellTests(tests)+", and else runs in order")
}

func explainUntested(c *pass.Context, loop *ir.Loop, tests *depend.Tests) {
	lift := "add '#pragma acc loop independent' if that is so"
	if !tests.HasConditions() {
		lift = "declare the pointers 'restrict', or " + lift
	}
	c.Remark(loop.Pos(), source.LoopTopic, "inner "+inOrder+"it is independent only if "+spellTests(tests)+"; "+lift)
}

func warnOfRecurrence(c *pass.Context, loop *ir.Loop, what string, isMended bool, notes []source.Note) {
	outcome := map[bool]string{true: "so it runs in order", false: "so its result is undefined"}[isMended]
	c.Warnf(loop.Pos(), "acc-loop-dependence", "one iteration of this loop may read %s that another writes, %s; use 'seq', 'reduction', 'private' or 'atomic'", what, outcome)
	for _, note := range notes {
		c.Notef(note.At, "%s", note.Text)
	}
}
