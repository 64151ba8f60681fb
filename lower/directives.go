package lower

import (
	"fmt"

	"modernc.org/cc/v4"

	"accgo/internal/construct"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
	"accgo/lower/uses"
)

// Each directive goes to its rule in package construct, with the C that it applies to.

func accSite(site *syntax.Site) construct.Site {
	extent := token.Range{Start: site.Pragma, End: site.Statement.End}
	return construct.Site{Directive: site.Directive, Extent: extent}
}

// atSite lowers with names looked up from a directive.
func (f *function) atSite(site *syntax.Site, lower func()) {
	defer func(site *syntax.Site, outer *syntax.Scope) { f.site, f.outer = site, outer }(f.site, f.outer)
	f.site = site
	f.At = site.Pragma
	if f.routine == nil && f.compute == nil {
		f.outer = site.Scope
	}
	f.guard(func() { f.inScope(accSite(site).Extent, lower) })
}

// hostDirective lowers a directive that stands in host code.
func (f *function) hostDirective(site *syntax.Site) {
	enclosed := func() { f.hostCode(site.Statement, site.Children) }
	switch site.Kind {
	case directive.Data:
		f.acc.Data(accSite(site), enclosed)
	case directive.Declare:
		isStatic := f.acc.Declare(accSite(site), enclosed)
		f.plan.Calls[site].Once = isStatic && site.Function != nil
	case directive.EnterData, directive.ExitData, directive.Update, directive.Wait:
		f.acc.Executable(accSite(site))
	case directive.HostData:
		f.hostData(site)
	case directive.Init, directive.Shutdown, directive.Set:
		f.acc.Control(accSite(site))
	case directive.Atomic:
		f.withLabels(&barrier{directive.Atomic}, func() { f.atomic(site, f.parseStatement(site)) })
	default:
		f.computeConstruct(site)
	}
}

// deviceDirective lowers a directive inside a compute construct or a routine.
func (f *function) deviceDirective(site *syntax.Site, statement *cc.Statement) {
	f.atSite(site, func() {
		switch {
		case site.Kind == directive.Loop:
			f.loopConstruct(site, statement)
		case site.Kind == directive.Atomic:
			f.atomic(site, statement)
		case site.Kind == directive.Cache:
			f.acc.Cache(accSite(site), site.Scope.Range.End)
		case site.Kind.IsCompute():
			f.acc.NestedCompute(accSite(site), func() {
				f.withLabels(&barrier{site.Kind.Construct()}, func() { f.constructBody(site, statement) })
			})
		case site.Kind == directive.Routine || site.InCompute():
			// The outline has reported any other directive in a compute construct.
		default:
			f.hostDirectiveInRoutine(site, statement)
		}
	})
}

// hostDirectiveInRoutine passes over a directive that acts only when the host calls the function. On the device,
// the data is where it is wanted already.
func (f *function) hostDirectiveInRoutine(site *syntax.Site, statement *cc.Statement) {
	if f.routine.site != nil {
		f.Warnf(site.At, "acc-host-directive",
			"'%s' in a routine is not standard OpenACC; it has no effect when a region calls the routine", site.Kind)
	}
	if site.Kind == directive.Data {
		f.acc.NestedData(accSite(site), func() { f.statement(statement) })
	} else if site.Kind.IsConstruct() {
		f.statement(statement)
	}
}

func (f *function) parseStatement(site *syntax.Site) *cc.Statement {
	statement, err := f.outline.Statement(site.Statement, site.Scope)
	f.checkParsed(err)
	return statement
}

func (f *function) computeConstruct(site *syntax.Site) {
	compute := f.acc.Compute(accSite(site), func() {
		f.compute, f.onDevice = site, true
		defer func() { f.compute, f.onDevice = nil, false }()
		f.withLabels(&barrier{site.Kind.Construct()}, func() { f.guard(func() { f.computeBody(site) }) })
	})
	f.noteLaterUses(compute, site)
}

func (f *function) computeBody(site *syntax.Site) {
	f.checkOpenMP(token.Range{Start: site.Pragma + 1, End: site.Statement.End})
	f.underFloatingPragmas(site.Pragma, func() { f.constructBody(site, f.parseStatement(site)) })
}

func (f *function) constructBody(site *syntax.Site, statement *cc.Statement) {
	if site.Kind.IsLoop() {
		f.loopConstruct(site, statement)
	} else {
		f.statement(statement)
	}
}

// hostData gives each variable a slot in the host C, from which the construct's statement takes its address.
func (f *function) hostData(site *syntax.Site) {
	call := f.plan.Calls[site]
	f.acc.HostData(accSite(site), func(spelling token.Range, isPointer bool) ir.Value {
		slot := fmt.Sprintf("__accgo_device_%d_%d", site.Index, len(call.Substitutes))
		if spelling.End > spelling.Start+1 && len(f.outline.UsesOf(spelling, site)) == 0 {
			f.Warnf(spelling.Start, "acc-unused-device-address",
				"'%s' is not spelled so in this construct, where any other spelling has the host's address",
				f.file.Spell(spelling))
		}
		f.requireSameMeaning(spelling, site)
		substitute := syntax.Substitute{Spelling: spelling, IsPointer: isPointer, Slot: slot}
		call.Substitutes = append(call.Substitutes, substitute)
		return f.address(&ir.Variable{Name: slot, Type: ir.Address, HostAddress: addressOf(slot)}, spelling.Start)
	})
}

// requireSameMeaning rejects a use_device item such as rows[k] if its construct changes k.
func (f *function) requireSameMeaning(spelling token.Range, site *syntax.Site) {
	if spelling.End == spelling.Start+1 {
		return
	}
	mentions := uses.FindMentions(f.file, site.Statement, f.openMP.In(site.Statement))
	for p := spelling.Start; p < spelling.End; p++ {
		isMember := f.file.Text(p-1) == "." || f.file.Text(p-1) == "->"
		if name := f.file.Text(p); !isMember && mentions.IsReassigned(&ir.Variable{Name: name}) {
			f.failf(p, "this construct changes '%s', so '%s' does not stay the same in it", name, f.file.Spell(spelling))
		}
	}
}

// noteLaterUses tells a construct which of the host's scalars matter after it.
func (f *function) noteLaterUses(compute *ir.Compute, site *syntax.Site) {
	mentions := f.mentionsAround(site)
	compute.LaterUses = map[*ir.Variable]ir.LaterUse{}
	for _, v := range compute.Body.Free() {
		host, ok := v.(*ir.HostVariable)
		if !ok || !host.Variable.Type.IsScalar() || host.Variable.At == 0 {
			continue
		}
		variable := host.Variable
		compute.LaterUses[variable] = mentions.LaterUse(variable, site)
		declaration := f.declarations[variable]
		isParameter := declaration != nil && declaration.IsParameter
		variable.IsKeptParameter = isParameter && !variable.Escapes && !mentions.IsReassigned(variable)
		variable.IsOnlyIndexed = variable.IsKeptParameter && mentions.IsOnlyIndexed(variable, f.taken())
	}
}

func (f *function) mentionsAround(site *syntax.Site) *uses.Mentions {
	if f.mentions == nil {
		body := site.Function.Declarator.Declaration.Body
		f.mentions = uses.FindMentions(f.file, body, f.openMP.In(body))
	}
	return f.mentions
}
