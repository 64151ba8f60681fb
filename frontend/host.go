package frontend

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"accgo/internal/abi"
	"accgo/internal/directive"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// edit replaces the bytes from start to end. Edits at one place apply in the order they were made.
type edit struct {
	start, end int32
	text       string
}

type hostWriter struct {
	unit  *syntax.Unit
	file  *token.File
	plan  *syntax.Plan
	edits []edit
	// declarations go before the user's text, and constructors after it.
	declarations, constructors strings.Builder
	// replaced has the identifiers that a host_data construct has rewritten.
	replaced map[token.Pos]int
}

// HostC returns the preprocessed text with each directive replaced as the plan says. Every line keeps
// its number, so that debug information and __LINE__ stay true.
func HostC(unit *syntax.Unit, plan *syntax.Plan) []byte {
	w := &hostWriter{unit: unit, file: unit.File, plan: plan, replaced: map[token.Pos]int{}}
	for at, texts := range plan.After {
		w.insertAfter(at, " "+strings.Join(texts, " "))
	}
	for _, declaration := range plan.Addressed {
		if at := w.file.Find(declaration.Specifiers, "register"); at < declaration.Specifiers.End {
			w.replace(at, w.inPlaceOfRegister(declaration.Specifiers))
		}
	}
	for pragma := range w.file.Directives {
		if unit.SiteAt(pragma) == nil {
			w.replace(pragma, "")
		}
	}
	for _, site := range unit.Sites {
		if site.Parent == nil {
			w.site(site)
		}
	}
	return w.text()
}

// inPlaceOfRegister keeps "register i;" a declaration, with the type that old C implies.
func (w *hostWriter) inPlaceOfRegister(specifiers token.Range) string {
	if specifiers.End == specifiers.Start+1 {
		return "int"
	}
	return ""
}

func (w *hostWriter) replace(at token.Pos, text string) {
	w.edits = append(w.edits, edit{w.file.Tokens[at].Offset, w.file.Tokens[at].End, text})
}

func (w *hostWriter) insertAfter(at token.Pos, text string) {
	w.edits = append(w.edits, edit{w.file.Tokens[at].End, w.file.Tokens[at].End, text})
}

func (w *hostWriter) site(site *syntax.Site) {
	call := w.plan.Calls[site]
	if call == nil {
		w.replace(site.Pragma, "")
		w.children(site)
		return
	}
	fmt.Fprintf(&w.declarations, "void *%s(%s); ", call.Function, cmp.Or(strings.TrimSuffix(strings.Repeat("void *,", len(call.Arguments)), ","), "void"))
	var arguments []string
	for _, argument := range call.Arguments {
		arguments = append(arguments, "(void *)"+argument)
	}
	text := call.Function + "(" + strings.Join(arguments, ", ") + ")"
	// The exit half hangs on a cleanup, so that it runs however the block is left.
	handle := fmt.Sprintf("void *%s_data __attribute__((cleanup(%s), nodebug)) = %s;", call.Function, abi.DataEndFunction, text)
	switch {
	case site.Function == nil:
		w.replace(site.Pragma, "")
		fmt.Fprintf(&w.constructors, "__attribute__((constructor(102), nodebug)) static void %s_start(void) { %s; }\n", call.Function, text)
	case call.Once:
		w.replace(site.Pragma, fmt.Sprintf("{ static int __accgo_done; if (!__sync_lock_test_and_set(&__accgo_done, 1)) %s; }", text))
		w.children(site)
	case site.Kind == directive.Declare:
		w.replace(site.Pragma, ";"+handle)
		w.children(site)
	case site.Kind == directive.Data:
		w.wrap(site, "{ "+handle)
	case site.Kind == directive.HostData:
		w.hostData(site, call, text)
	case site.Kind.IsConstruct():
		w.construct(site, text)
	default:
		w.replace(site.Pragma, text+";")
	}
}

func (w *hostWriter) children(site *syntax.Site) {
	for _, child := range site.Children {
		w.site(child)
	}
}

// wrap puts a site's statement in a block that starts with the opening text.
func (w *hostWriter) wrap(site *syntax.Site, opening string) {
	w.dropLoopHints(site)
	w.replace(site.Pragma, opening)
	w.children(site)
	w.insertAfter(site.Statement.End-1, " }")
}

// construct replaces a statement that the IR implements. If the IR refers to something that the
// statement declares, such as a static variable, the statement stays as code that never runs.
func (w *hostWriter) construct(site *syntax.Site, call string) {
	for p := site.Statement.Start; p < site.Statement.End; p++ {
		if len(w.plan.After[p]) > 0 {
			w.wrap(site, "{ if ("+call+")")
			return
		}
	}
	w.dropLoopHints(site)
	w.replace(site.Pragma, call+";")
	start, end := w.file.Tokens[site.Pragma].End, w.file.Tokens[site.Statement.End-1].End
	var kept strings.Builder
	for line := range strings.Lines(w.file.Source[start:end]) {
		if words := strings.Fields(line); len(words) > 1 && (words[0] == "#" && words[1] != "pragma" || words[0] == "#line" || strings.HasPrefix(words[1], "pack") && words[0] == "#pragma") {
			kept.WriteString(line)
		} else if strings.HasSuffix(line, "\n") {
			kept.WriteByte('\n')
		}
	}
	w.edits = append(w.edits, edit{start, end, kept.String()})
}

// dropLoopHints removes the pragmas just before a construct that demand a loop after them.
func (w *hostWriter) dropLoopHints(site *syntax.Site) {
	first, _ := slices.BinarySearchFunc(w.file.Pragmas, site.Pragma, func(p token.Pragma, at token.Pos) int { return cmp.Compare(p.Before, at) })
	for _, pragma := range w.file.Pragmas[first:] {
		if pragma.Before != site.Pragma {
			break
		}
		if slices.ContainsFunc(pragma.Words[:min(2, len(pragma.Words))], func(word string) bool { return word == "loop" || strings.Contains(word, "unroll") }) {
			w.edits = append(w.edits, edit{pragma.Offset, pragma.End, ""})
		}
	}
}

// hostData shadows each pointer with its device value, and rewrites each use of another variable.
func (w *hostWriter) hostData(site *syntax.Site, call *syntax.HostCall, text string) {
	var slots, shadows strings.Builder
	for _, substitute := range call.Substitutes {
		fmt.Fprintf(&slots, "void *%s; ", substitute.Slot)
		if substitute.IsPointer {
			fmt.Fprintf(&shadows, " __typeof__(%s) %[1]s = %s;", substitute.Name, substitute.Slot)
			continue
		}
		fmt.Fprintf(&shadows, " __typeof__(%s) *%s_typed = %[2]s;", substitute.Name, substitute.Slot)
		for _, use := range usesOf(w.unit, site, substitute.Name) {
			if outer, ok := w.replaced[use]; ok {
				w.edits[outer].text = "(*" + substitute.Slot + "_typed)"
				continue
			}
			w.replaced[use] = len(w.edits)
			w.replace(use, "(*"+substitute.Slot+"_typed)")
		}
	}
	w.wrap(site, "{ "+slots.String()+text+";"+shadows.String())
}

// usesOf returns the tokens in a site's statement that mean the variable of that name at the site.
func usesOf(unit *syntax.Unit, site *syntax.Site, name string) []token.Pos {
	var uses []token.Pos
	for p := site.Statement.Start; p < site.Statement.End; p++ {
		if unit.File.Is(p, name) && unit.File.NamesEntity(p) && !site.Scope.IsHidden(name, p) {
			uses = append(uses, p)
		}
	}
	return uses
}

func (w *hostWriter) text() []byte {
	var out strings.Builder
	// The first line marker names the main file, so it has to stay first.
	fmt.Fprintf(&out, "%s\nvoid %s(void **), %s(void), %s(void); %s\n",
		w.firstMarker(), abi.DataEndFunction, abi.RegisterFunction, abi.UnregisterFunction, w.declarations.String())
	if w.firstMarker() == "" {
		out.WriteString("# 1\n")
	}
	slices.SortStableFunc(w.edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(min(a.end-a.start, 1), min(b.end-b.start, 1)))
	})
	written := int32(0)
	for _, e := range w.edits {
		if e.start >= written {
			out.WriteString(w.file.Source[written:e.start])
			out.WriteString(e.text)
			written = e.end
		}
	}
	out.WriteString(w.file.Source[written:])
	fmt.Fprintf(&out, "\n#pragma pack()\n%s\n", strings.Join(w.plan.Epilogue, "\n"))
	fmt.Fprintf(&out, "__attribute__((constructor(101), nodebug)) static void __accgo_start(void) { %s(); }\n", abi.RegisterFunction)
	fmt.Fprintf(&out, "__attribute__((destructor(101), nodebug)) static void __accgo_stop(void) { %s(); }\n", abi.UnregisterFunction)
	fmt.Fprintf(&out, "%s__attribute__((nodebug)) void %s(void) {\n%s\n}\n", w.constructors.String(), abi.ProbeFunction, strings.Join(w.plan.References, "\n"))
	return []byte(out.String())
}

func (w *hostWriter) firstMarker() string {
	if line, _, _ := strings.Cut(w.file.Source, "\n"); strings.HasPrefix(line, "# ") && !strings.Contains(line, "pragma") {
		return line
	}
	return ""
}
