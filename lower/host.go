package lower

import (
	"slices"

	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// Host code is never lowered. Each function with directives becomes an outline: an ir.Site for each directive, and
// between them an ir.Host that lists the variables which the host's own code names there.

// outlineFunction builds a function that stands for host code, with the host's variables at its top.
func (u *unit) outlineFunction(name string, at token.Pos, build func(*function)) {
	outline := u.module.AddFunction(name, ir.FunctionOf(ir.Void), ir.HostOutline)
	outline.SourceName = name
	outline.At = at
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
		f.pruneHostNames()
	})
}

// pruneHostNames keeps, of the names in host code, those of the variables that the directives concern.
func (f *function) pruneHostNames() {
	used := map[string]bool{}
	for _, variable := range ir.All[*ir.HostVariable](f.entry) {
		used[variable.Variable.Name] = true
	}
	ir.Expand(f.Region, func(b *ir.Builder, host *ir.Host) ir.Value {
		host.Names = slices.DeleteFunc(host.Names, func(name string) bool { return !used[name] })
		if len(host.Names) > 0 {
			b.Append(host)
		}
		return nil
	})
}

// hostCode lowers the sites in a stretch of host code, and notes what the code between them names.
func (f *function) hostCode(code token.Range, sites []*syntax.Site) {
	for _, site := range sites {
		f.hostNames(token.Range{Start: code.Start, End: site.Pragma})
		f.hostSite(site)
		code.Start = max(site.Pragma+1, site.Statement.End)
	}
	f.hostNames(code)
}

func (f *function) hostNames(code token.Range) {
	var names []string
	for p := code.Start; p < code.End; p++ {
		if f.file.NamesEntity(p) {
			names = append(names, f.file.Text(p))
		}
	}
	slices.Sort(names)
	f.At = code.Start
	ir.Do(&f.Builder, &ir.Host{Names: slices.Compact(names)})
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
