package region

import (
	"fmt"
	"slices"
	"strings"

	"accgo/internal/analysis/depend"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
)

const (
	inOrder        = "loop runs in order, since "
	gangsDoNotWait = "the gangs do not wait for each other between loops; use one construct for each loop if they must"
)

// explainSchedule says how each loop is shared out.
func explainSchedule(c *pass.Context, body *ir.Region) {
	if !c.WantsRemarks {
		return
	}
	hasOneGang := map[*ir.Loop]bool{}
	for _, gangs := range ir.All[*ir.Gangs](body) {
		if gangs.IsSingle() {
			// That was said before the number of gangs was settled.
			c.Withdraw(gangs.Pos(), gangsDoNotWait)
		}
		for _, loop := range ir.All[*ir.Loop](gangs.Body) {
			hasOneGang[loop] = gangs.IsSingle()
		}
	}
	for _, loop := range ir.All[*ir.Loop](body) {
		// A loop that analysis left in order has had its own remark.
		isExplained := loop.Mode == ir.Seq && (!loop.Directive.IsLoop() || len(loop.Dimensions) > 0)
		if loop.IsQuiet || isExplained {
			continue
		}
		parts := []string{describeMode(c, loop, hasOneGang[loop])}
		for _, private := range flow.PrivatesOf(loop) {
			if !isUnnamed(private) {
				parts = append(parts, spellClause(private))
			}
		}
		c.Remark(loop.Pos(), source.LoopTopic, strings.Join(parts, "; "))
	}
}

func describeMode(c *pass.Context, loop *ir.Loop, hasOneGang bool) string {
	if loop.Mode != ir.Independent {
		return "loop runs in order"
	}
	text := "loop is independent by its directive"
	if loop.IsProved {
		text = "loop is independent by analysis"
	}
	if len(loop.Dimensions) > 1 {
		text += fmt.Sprintf(", in %d dimensions", len(loop.Dimensions))
	}
	text += describeTests(c, loop)
	level := loop.Level
	if hasOneGang {
		level &^= ir.Gang
	}
	if level == 0 {
		return text + "; schedule: within one gang"
	}
	return text + "; schedule: " + level.String()
}

// addDirective is advice to write a directive.
func addDirective(c *pass.Context, words string) string {
	return "add '" + c.Module.Notation.Directive(words) + "'"
}

func accessNote(o ir.Op, name string, writes bool) source.Note {
	if writes {
		return source.Note{At: o.Pos(), Text: "'" + name + "' is written here"}
	}
	return source.Note{At: o.Pos(), Text: "'" + name + "' is read here"}
}

// scalarNotes points to a loop's first write and first read of a scalar.
func scalarNotes(loop *ir.Loop, scalar ir.Value) (notes []source.Note) {
	users := flow.UsesIn(loop.Body)[scalar]
	for _, writes := range []bool{true, false} {
		i := slices.IndexFunc(users, func(o ir.Op) bool { return ir.Is[*ir.Load](o) != writes })
		if i >= 0 {
			notes = append(notes, accessNote(users[i], nameOf(scalar), writes))
		}
	}
	return notes
}

func conflictNotes(conflict *depend.Conflict) []source.Note {
	write, other := conflict.Write, conflict.Other
	return []source.Note{accessNote(write.Op, write.Name, write.Writes), accessNote(other.Op, other.Name, other.Writes)}
}

// explainOrder says why a loop runs in order. Advice follows a semicolon, and is left out if there is no loop in the
// source to take a directive.
func explainOrder(c *pass.Context, loop *ir.Loop, reason string, notes []source.Note) {
	if c.IsImpliedLoop(loop.Pos()) {
		reason, _, _ = strings.Cut(reason, "; ")
	}
	c.Remark(loop.Pos(), source.LoopTopic, inOrder+reason, notes...)
}

func explainScalar(c *pass.Context, loop *ir.Loop, carried carriedScalar) {
	name := nameOf(carried.scalar)
	match := flow.MatchReduction(loop.Body, flow.UsesIn(loop.Body), carried.scalar)
	var reason string
	switch {
	case isUnnamed(carried.scalar) && match != nil:
		c.Remark(loop.Pos(), source.LoopTopic, inOrder+"sharing it out could change its result")
		return
	case isUnnamed(carried.scalar):
		c.Remark(loop.Pos(), source.LoopTopic, inOrder+"each iteration carries on from the one before")
		return
	case match != nil:
		change := "would round '" + name + "' differently"
		if match.Order() == flow.RarelyNeedsOrder {
			change = "could change what NaN or a signed zero does to '" + name + "'"
		}
		advice := addDirective(c, fmt.Sprintf("loop reduction(%s:%s)", match.Operator, name))
		reason = "sharing it out " + change + "; " + advice + " to allow that"
	case carried.isRead:
		reason = "'" + name + "' is carried from one iteration to the next" + adviseOnCarried(loop, carried.scalar)
	default:
		reason = fmt.Sprintf("'%s' is set by only some iterations, and is used after the loop; "+
			"add 'private(%[1]s)' if it is not needed there", name)
	}
	explainOrder(c, loop, reason, scalarNotes(loop, carried.scalar))
}

// adviseOnCarried offers only what could be right. A running minimum, say, has to stay as it is.
func adviseOnCarried(loop *ir.Loop, scalar ir.Value) string {
	users := flow.UsesIn(loop.Body)[scalar]
	isAlwaysSet := slices.ContainsFunc(users, func(o ir.Op) bool {
		return ir.Is[*ir.Store](o) && slices.Contains(loop.Body.Ops, o)
	})
	switch {
	case len(users) > 0 && ir.Is[*ir.Store](users[0]):
		return "; add 'private(" + nameOf(scalar) + ")' if each iteration sets it first"
	case isAlwaysSet:
		return "; compute it from the counter if you can"
	}
	return ""
}

// surestConflict returns a recurrence between neighbours if the loop has one, and else the conflict that is in doubt.
func surestConflict(analysis *depend.Nest, loop *ir.Loop, inDoubt *depend.Conflict) *depend.Conflict {
	if sure := analysis.Recurrence(loop, false); sure != nil && sure.AreNeighbours {
		return sure
	}
	return inDoubt
}

func explainConflict(c *pass.Context, loop *ir.Loop, conflict *depend.Conflict) {
	write := conflict.Write
	assert := addDirective(c, "loop independent")
	var reason string
	var notes []source.Note
	switch conflict.Kind {
	case depend.SameElement:
		notes = conflictNotes(conflict)
		if conflict.AreNeighbours {
			reason = "each iteration reads an element of '" + write.Name + "' that another writes"
			break
		}
		reason = fmt.Sprintf("two iterations may use one element of '%s'; %s if they never do", write.Name, assert)
		if write.IsObject {
			reason += fmt.Sprintf(", or 'private(%s)' if it is scratch space", write.Name)
		}
	case depend.Overlap:
		reason = describeOverlap(conflict) + assert + " if they never overlap"
		notes = conflictNotes(conflict)
	case depend.Obstacle:
		what := "a volatile access or a label"
		if ir.Is[*ir.Call](write.Op) {
			what = "a call"
		}
		reason = "it has " + what + " whose effects are not known; " + assert + " if its iterations are"
		notes = []source.Note{{At: write.Op.Pos(), Text: "that is here"}}
	case depend.TooLarge:
		reason = "its subscripts are too many or too large to analyse; " + assert + " if its iterations are"
	}
	explainOrder(c, loop, reason, notes)
}

// spellTests says what some tests at run time must find.
func spellTests(tests *depend.Tests) string {
	names := tests.Names()
	switch len(names) {
	case 0:
		return "the sizes keep its subscripts apart"
	case 1:
		return "the rows of '" + names[0] + "' do not overlap"
	}
	return quotedList(names) + " do not overlap"
}

// noteTests keeps some tests for the remark on their loop. If that runs in order after all, they are of no interest.
func noteTests(c *pass.Context, loop ir.Op, tests *depend.Tests, isForDevices bool) {
	if !c.WantsRemarks {
		return
	}
	if c.LoopTests == nil {
		c.LoopTests = map[source.Pos][]pass.LoopTest{}
	}
	test := pass.LoopTest{Finding: spellTests(tests), IsForDevices: isForDevices}
	if !slices.Contains(c.LoopTests[loop.Pos()], test) {
		c.LoopTests[loop.Pos()] = append(c.LoopTests[loop.Pos()], test)
	}
}

// describeTests returns the words that follow "loop is independent" for a loop that is under tests, and else "".
func describeTests(c *pass.Context, loop *ir.Loop) string {
	var findings []string
	where := ""
	for _, test := range c.LoopTests[loop.Pos()] {
		findings = append(findings, test.Finding)
		if test.IsForDevices {
			where = " on a device with its own memory"
		}
	}
	if findings == nil {
		return ""
	}
	return ", if a test at run time" + where + " finds that " + strings.Join(findings, ", and that ") +
		", and else runs in order"
}

// restrictAdvice names the pointers that 'restrict' would help with, as the start of a sentence; or it returns "".
func restrictAdvice(pointers []string) string {
	if len(pointers) == 0 {
		return ""
	}
	return "declare " + quotedList(pointers) + " 'restrict', or "
}

// quoted leaves a description as it is, such as "a pointer".
func quoted(name string) string {
	if strings.Contains(name, " ") {
		return name
	}
	return "'" + name + "'"
}

func quotedList(names []string) string {
	var words []string
	for _, name := range names {
		words = append(words, quoted(name))
	}
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}

func describeOverlap(conflict *depend.Conflict) string {
	write, other := conflict.Write, conflict.Other
	if write.Name == other.Name {
		return "the pointers in " + quoted(write.Name) + " may overlap, and their ranges cannot be tested; "
	}
	var pointers []string
	for _, mention := range []depend.Mention{write, other} {
		if mention.LacksRestrict {
			pointers = append(pointers, mention.Name)
		}
	}
	return quoted(write.Name) + " may overlap " + quoted(other.Name) + ", and their ranges cannot be tested; " +
		restrictAdvice(pointers)
}

func explainUntested(c *pass.Context, loop *ir.Loop, tests *depend.Tests) {
	if c.IsImpliedLoop(loop.Pos()) {
		explainOrder(c, loop, "it is independent only if "+spellTests(tests), nil)
		return
	}
	advice := addDirective(c, "loop independent") + " if that is so"
	if !tests.HasConditions() {
		advice = restrictAdvice(tests.LackingRestrict()) + advice
	}
	c.Remark(loop.Pos(), source.LoopTopic, "inner "+inOrder+"it is independent only if "+spellTests(tests)+"; "+advice)
}

func warnOfRecurrence(c *pass.Context, loop *ir.Loop, what string, runsInOrder bool, notes []source.Note) {
	outcome := "its result is undefined"
	if runsInOrder {
		outcome = "it runs in order"
	}
	c.Warnf(loop.Pos(), "acc-loop-dependence",
		"one iteration of this loop may read %s that another writes, so %s; "+
			"use 'seq', 'reduction', 'private' or 'atomic'", what, outcome)
	for _, note := range notes {
		c.Notef(note.At, "%s", note.Text)
	}
}
