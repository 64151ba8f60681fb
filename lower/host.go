package lower

import (
	"fmt"
	"slices"

	"accgo/internal/abi"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// outlineFunction builds a function that stands for host code, with the host's variables at its top.
func (u *unit) outlineFunction(name string, at token.Pos, build func(*function)) {
	outline := u.module.AddFunction(name, ir.FunctionOf(ir.Void), ir.HostOutline)
	outline.SourceName, outline.At = name, at
	f := u.newFunction(name, u.outline.Scope, outline.Body)
	f.entry = &ir.Region{}
	build(f)
	outline.Body.Ops = append(f.entry.Ops, outline.Body.Ops...)
}

func (u *unit) fileScopeSites() {
	for _, site := range u.outline.Sites {
		if site.Function == nil && site.Kind == directive.Declare {
			u.outlineFunction("", site.Pragma, func(f *function) { f.hostSite(site) })
		}
	}
}

func (u *unit) hostFunction(outlined *syntax.Function) {
	declarator := outlined.Declarator
	u.outlineFunction(u.file.Text(declarator.At), declarator.At, func(f *function) {
		f.hostCode(declarator.Declaration.Body, outlined.Sites)
		// Only now is it known which variables the directives concern.
		used := map[string]bool{}
		for _, variable := range ir.All[*ir.HostVariable](f.entry) {
			used[variable.Variable.Name] = true
		}
		ir.Expand(f.Region, func(b *ir.Builder, host *ir.Host) ir.Value {
			if host.Names = slices.DeleteFunc(host.Names, func(name string) bool { return !used[name] }); len(host.Names) > 0 {
				b.Append(host)
			}
			return nil
		})
	})
}

// hostCode lowers the sites in a stretch of host code, and notes what the code between them names.
func (f *function) hostCode(code token.Range, sites []*syntax.Site) {
	between := func(end token.Pos) {
		var names []string
		for p := code.Start; p < end; p++ {
			if f.file.NamesEntity(p) {
				names = append(names, f.file.Text(p))
			}
		}
		f.At = code.Start
		slices.Sort(names)
		ir.Do(&f.Builder, &ir.Host{Names: slices.Compact(names)})
	}
	for _, site := range sites {
		between(site.Pragma)
		f.hostSite(site)
		code.Start = max(site.Pragma+1, site.Statement.End)
	}
	between(code.End)
}

// atSite lowers with names looked up from a directive.
func (f *function) atSite(site *syntax.Site, lower func()) {
	defer func(site *syntax.Site, outer *syntax.Scope) { f.site, f.outer = site, outer }(f.site, f.outer)
	if f.site, f.At = site, site.Pragma; f.routine == nil && f.compute == nil {
		f.outer = site.Scope
	}
	f.guard(func() { f.inScope(token.Range{Start: site.Pragma, End: site.Statement.End}, lower) })
}

func (f *function) hostSite(site *syntax.Site) {
	if kind := site.Kind; kind == directive.Loop || kind == directive.Cache || kind == directive.Routine {
		// The host runs an orphaned loop as it is written.
		f.hostCode(site.Statement, site.Children)
		return
	}
	f.plan.Calls[site] = &syntax.HostCall{}
	body := f.Block(func() { f.atSite(site, func() { f.hostDirective(site) }) })
	f.At = site.Pragma
	ir.Do(&f.Builder, &ir.Site{Index: site.Index, Body: body})
	if site.Kind == directive.HostData || f.plan.Calls[site].Once {
		f.hostCode(site.Statement, site.Children)
	}
}

func (f *function) hostDirective(site *syntax.Site) {
	switch site.Kind {
	case directive.Data:
		f.dataConstruct(site)
	case directive.Declare:
		f.declare(site)
	case directive.EnterData, directive.ExitData, directive.Update, directive.Wait:
		f.executable(site)
	case directive.HostData:
		f.hostData(site)
	case directive.Init, directive.Shutdown, directive.Set:
		f.controlDirective(site)
	case directive.Atomic:
		f.withLabels(&barrier{"atomic"}, func() { f.atomic(site, f.parseStatement(site)) })
	default:
		f.computeConstruct(site)
	}
}

// Complete finishes the plan for the host C, once the passes have outlined the sites.
func Complete(plan *syntax.Plan, outline *syntax.Unit, module *ir.Module) {
	for site, call := range plan.Calls {
		outlined := module.HostCalls[site.Index]
		call.Function = outlined.Function.Name
		for _, variable := range outlined.Variables {
			call.Arguments = append(call.Arguments, variable.HostAddress.(hostExpression).text)
		}
	}
	for i, global := range module.Globals {
		if global.Host == nil {
			continue
		}
		host := global.Host.Address.(hostExpression)
		reference := fmt.Sprintf("static void *const %s%d __attribute__((nodebug)) = (void *)%s;", abi.ReferencePrefix, i, host.text)
		if host.after != 0 {
			plan.After[host.after] = append(plan.After[host.after], reference)
		} else {
			plan.References = append(plan.References, reference)
		}
		if host.definition != "" {
			plan.Epilogue = append(plan.Epilogue, host.definition)
		}
	}
	// Clang emits a function's statics only with the function, which nothing else may call.
	for _, declarators := range outline.Scope.Names {
		for _, declarator := range declarators {
			if body := declarator.Declaration.Body; !body.Empty() && slices.ContainsFunc(module.Globals, func(g *ir.Global) bool { return g.Host != nil && body.Contains(g.Host.Address.(hostExpression).after) }) {
				plan.References = append(plan.References, "(void)&"+outline.File.Text(declarator.At)+";")
			}
		}
	}
	slices.Sort(plan.References)
}
