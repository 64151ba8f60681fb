package frontend

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"accgo/internal/abi"
	"accgo/internal/directive"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// The host C is the preprocessed text with calls in place of directives. The IR defines the functions.
//
//	#pragma acc data copy(a[0:n])        { void *f_data __attribute__((cleanup(...))) = f(&a, &n);
//	{                                    {
//	#pragma acc parallel loop            g(&a, &n);
//	  for (int i = 0; i < n; i++)
//	    a[i] = 0;
//	}                                    } }

type hostWriter struct {
	unit  *syntax.Unit
	file  *token.File
	plan  *syntax.Plan
	edits []syntax.Edit
	// declarations go before the user's text, and constructors after it.
	declarations, constructors strings.Builder
	// replaced has the index of the edit of each identifier that a host_data construct has rewritten.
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
	w.edits = append(w.edits, syntax.Edit{Start: w.file.Tokens[at].Offset, End: w.file.Tokens[at].End, Text: text})
}

func (w *hostWriter) insertAfter(at token.Pos, text string) {
	w.edits = append(w.edits, syntax.Edit{Start: w.file.Tokens[at].End, End: w.file.Tokens[at].End, Text: text})
}

// site rewrites a directive and those inside it.
func (w *hostWriter) site(site *syntax.Site) {
	call := w.plan.Calls[site]
	if call == nil {
		w.replace(site.Pragma, "")
		w.children(site)
		return
	}
	w.declarations.WriteString(prototype(call))
	text := callText(call)
	switch {
	case site.Function == nil:
		w.replace(site.Pragma, "")
		fmt.Fprintf(&w.constructors, fileScopeConstructor, call.Function, text)
	case call.Once:
		w.replace(site.Pragma, fmt.Sprintf(onlyOnce, text))
		w.children(site)
	case site.Kind == directive.Declare:
		w.replace(site.Pragma, ";"+dataHandle(call))
		w.children(site)
	case site.Kind == directive.Data:
		w.wrap(site, "{ "+dataHandle(call))
	case site.Kind == directive.HostData:
		w.hostData(site, call, text)
	case site.Kind.IsConstruct():
		w.construct(site, text)
	default:
		w.replace(site.Pragma, text+";")
	}
}

// Formats of the C that accgo adds. A file's directives run at priority 102, after it has been registered.
const (
	fileScopeConstructor = "__attribute__((constructor(102), nodebug)) static void %s_start(void) { %s; }\n"
	onlyOnce             = "{ static int __accgo_done; if (!__sync_lock_test_and_set(&__accgo_done, 1)) %s; }"
	probe                = "__attribute__((nodebug)) void %s(void) {\n%s\n}\n"
)

func prototype(call *syntax.HostCall) string {
	parameters := strings.Join(slices.Repeat([]string{"void *"}, len(call.Arguments)), ",")
	return fmt.Sprintf("void *%s(%s); ", call.Function, cmp.Or(parameters, "void"))
}

func callText(call *syntax.HostCall) string {
	var arguments []string
	for _, argument := range call.Arguments {
		arguments = append(arguments, "(void *)"+argument)
	}
	return call.Function + "(" + strings.Join(arguments, ", ") + ")"
}

// dataHandle declares a variable whose initialiser enters a data region. Its cleanup function ends the region,
// however the block is left.
func dataHandle(call *syntax.HostCall) string {
	return fmt.Sprintf("void *%s_data __attribute__((cleanup(%s), nodebug)) = %s;",
		call.Function, abi.DataEndFunction, callText(call))
}

func (w *hostWriter) children(site *syntax.Site) {
	for _, child := range site.Children {
		w.site(child)
	}
}

// wrap puts a site's statement in a block that starts with the opening text.
func (w *hostWriter) wrap(site *syntax.Site, opening string) {
	w.edits = append(w.edits, syntax.WithoutLoopHints(w.file, site.Pragma)...)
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
	w.edits = append(w.edits, syntax.WithoutLoopHints(w.file, site.Pragma)...)
	w.replace(site.Pragma, call+";")
	start, end := w.file.Tokens[site.Pragma].End, w.file.Tokens[site.Statement.End-1].End
	w.edits = append(w.edits, syntax.Edit{Start: start, End: end, Text: blankLines(w.file.Source[start:end])})
}

// blankLines empties each line of some text, but for those whose effect goes on after it.
func blankLines(text string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if hasLastingEffect(line) {
			kept.WriteString(line)
		} else if strings.HasSuffix(line, "\n") {
			kept.WriteByte('\n')
		}
	}
	return kept.String()
}

// hasLastingEffect reports whether a line is a line marker or "#pragma pack".
func hasLastingEffect(line string) bool {
	words := strings.Fields(line)
	if len(words) < 2 {
		return false
	}
	isMarker := words[0] == "#" && words[1] != "pragma" || words[0] == "#line"
	return isMarker || words[0] == "#pragma" && strings.HasPrefix(words[1], "pack")
}

func (w *hostWriter) text() []byte {
	var out bytes.Buffer
	w.writePrologue(&out)
	out.Write(syntax.Edited(w.file, w.edits))
	w.writeEpilogue(&out)
	return out.Bytes()
}

func (w *hostWriter) writePrologue(out *bytes.Buffer) {
	// The first line marker names the main file, so it has to stay first.
	marker := syntax.FirstMarker(w.file)
	fmt.Fprintf(out, "%s\nvoid %s(void **), %s(void), %s(void); %s\n",
		marker, abi.DataEndFunction, abi.RegisterFunction, abi.UnregisterFunction, w.declarations.String())
	if marker == "" {
		out.WriteString("# 1\n")
	}
}

func (w *hostWriter) writeEpilogue(out *bytes.Buffer) {
	fmt.Fprintf(out, "\n#pragma pack()\n%s\n", strings.Join(w.plan.Epilogue, "\n"))
	out.WriteString(syntax.Registration(abi.RegisterFunction, abi.UnregisterFunction))
	out.WriteString(w.constructors.String())
	fmt.Fprintf(out, probe, abi.ProbeFunction, strings.Join(w.plan.References, "\n"))
}
