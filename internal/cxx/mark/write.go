package mark

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"accgo/internal/abi"
	"accgo/internal/directive"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

//go:embed prelude.inc
var prelude string

//go:embed operators.inc
var operators string

// ownFile starts the lines that the user did not write. The 3 makes it a system header.
const ownFile = "\n# 1 \"<accgo>\" 3\n"

// Marked is preprocessed C++ with markers in place of its directives. Each token keeps its line and its column.
type Marked struct {
	Text []byte

	file  *token.File
	sites []*Site
	// columns has the column at which each part of each site starts, on the line of its directive.
	columns map[*Site][]int
}

type writer struct {
	*finder
	// columns is as in Marked.
	columns  map[*Site][]int
	edits    []syntax.Edit
	epilogue strings.Builder
	// isDeclared has the names of the variables that have been added for types and lengths.
	isDeclared map[string]bool
}

// Write marks the sites of a file.
func Write(report *token.Reporter, sites []*Site) *Marked {
	file := report.File
	w := &writer{
		finder:     &finder{Reporter: report, file: file, outline: newOutline(file)},
		columns:    map[*Site][]int{},
		isDeclared: map[string]bool{},
	}
	openings := map[token.Pos]string{}
	// Inner constructs are closed first, and inner host_data constructs have the last word on a name.
	for _, site := range slices.Backward(sites) {
		openings[site.Pragma] = w.site(site)
	}
	for pragma := range file.Directives {
		w.replace(token.Range{Start: pragma, End: pragma + 1}, openings[pragma])
	}
	marker := syntax.FirstMarker(file)
	fmt.Fprintf(&w.epilogue, "extern \"C\" __attribute__((nodebug)) void %s() noexcept {}\n", abi.ProbeFunction)
	text := slices.Concat(
		[]byte(marker+ownFile+prelude+operators+cmp.Or(marker, `# 1 "<input>"`)+"\n"),
		syntax.Edited(file, w.edits),
		[]byte(ownFile+w.epilogue.String()+syntax.Registration(abi.RegisterFunction, abi.UnregisterFunction)))
	return &Marked{Text: text, file: file, sites: sites, columns: w.columns}
}

func (w *writer) replace(r token.Range, text string) {
	tokens := w.file.Tokens
	w.edits = append(w.edits, syntax.Edit{Start: tokens[r.Start].Offset, End: tokens[r.End-1].End, Text: text})
}

// insert adds text at an offset in the line of a token, and then takes that line up again at the same column.
func (w *writer) insert(at token.Pos, offset int32, text string) {
	file := w.file
	_, line := file.Locate(at)
	column := int(offset) - (strings.LastIndexByte(file.Source[:offset], '\n') + 1)
	if !strings.HasPrefix(file.Source[offset:], "\n") {
		text += fmt.Sprintf("\n# %d\n%s", line, strings.Repeat(" ", column))
	}
	w.edits = append(w.edits, syntax.Edit{Start: offset, End: offset, Text: text})
}

func (w *writer) insertAfter(at token.Pos, text string) {
	w.insert(at, w.file.Tokens[at].End, text)
}

// site makes the edits around a directive, and returns what takes the place of its line.
func (w *writer) site(site *Site) string {
	handle := fmt.Sprint("__accgo_data_", site.Index)
	withHandle := fmt.Sprintf("void *%s __attribute__((cleanup(%s), nodebug)) = 0; ", handle, abi.DataEndFunction)
	if site.Kind.IsConstruct() {
		w.edits = append(w.edits, syntax.WithoutLoopHints(w.file, site.Pragma)...)
	}
	if site.dropsOpenMP {
		w.dropOpenMP(site)
	}
	switch {
	case site.Kind == directive.Routine:
		return w.routine(site)
	case site.Kind == directive.Shape:
		return w.clauses(site, fmt.Sprintf("__attribute__((used)) void __accgo_shape_%d() { ", site.Index), "") + " }"
	case site.Scope == NamespaceScope:
		return w.declareStatic(site)
	case site.Kind == directive.Declare:
		return w.clauses(site, withHandle, ", &"+handle)
	case site.Kind == directive.Data:
		w.insertAfter(site.Statement.End-1, " }")
		return w.clauses(site, "{ "+withHandle, ", &"+handle)
	case site.Kind == directive.HostData:
		w.insertAfter(site.Statement.End-1, " }")
		return w.hostData(site)
	case site.HasBody():
		w.insertAfter(site.Statement.End-1, " } }")
		body := fmt.Sprintf(" if (__builtin_is_constant_evaluated() || %s(%d)) {", BodyMarker, site.Index)
		return w.clauses(site, "{ ", "") + body
	}
	return w.clauses(site, "", "")
}

// clauses adds a site's marker and its parts to the start of its line. Clang folds the test for a constant expression.
func (w *writer) clauses(site *Site, line, moreArguments string) string {
	line += fmt.Sprintf("if (!__builtin_is_constant_evaluated() && %s(%d%s)) {", SiteMarker, site.Index, moreArguments)
	for i, part := range site.Parts {
		w.columns[site] = append(w.columns[site], len(line)+1)
		line += fmt.Sprintf(" if (%s(%d)) { %s; }", PartMarker, i, part.declaration)
		if name := lengthName(part.array); part.Role == DeclaredLength && !w.isDeclared[name] {
			// The length is that on entry to the function.
			w.isDeclared[name] = true
			length := w.file.Spell(part.array.length)
			w.insertAfter(part.array.body, fmt.Sprintf(" const long %s = %s;", name, length))
		}
	}
	return line + " }"
}

// hostData hides each name behind a reference to what the site has found, and rewrites the uses of anything else.
func (w *writer) hostData(site *Site) string {
	slots, references := "{ ", ""
	seen := map[string]bool{}
	for _, clause := range site.All(directive.UseDeviceClause) {
		for _, v := range clause.Variables {
			slots += fmt.Sprintf("void *%s[2]; ", slotsName(v))
			spelling := UseDeviceSpelling(v)
			text, typeName := w.source(spelling), slotsName(v)+"_type"
			if seen[text] {
				continue
			}
			seen[text] = true
			name := text
			hasAlternative := w.rewriteMember(site, spelling, slotsName(v))
			if spelling.End > spelling.Start+1 {
				name = slotsName(v) + "_device"
				w.rewriteUses(site, spelling, name, hasAlternative)
			}
			if hasAlternative {
				references = fmt.Sprintf(" const volatile void *%s_host = &%s;", slotsName(v), text) + references
			}
			// The types come first, while each name still has its old meaning.
			references = fmt.Sprintf(" typedef __typeof__(%s) %s;", text, typeName) + references
			references += fmt.Sprintf(" %s &%s = *(%[1]s *)%[3]s[1];", typeName, name, slotsName(v))
		}
	}
	return w.clauses(site, slots, "") + references
}

// UseDeviceSpelling returns the part of a variable in use_device that has the device's address in the construct.
func UseDeviceSpelling(v directive.Variable) token.Range {
	first := slices.IndexFunc(v.Steps, func(step directive.Step) bool { return step.IsSection })
	switch {
	case first == 0 || len(v.Steps) == 0:
		return v.Name
	case first > 0:
		return token.Range{Start: v.Start, End: v.Steps[first].At}
	}
	return v.Range
}

// rewriteMember gives the device's address to "this->p" if the clause has "p", and the reverse, provided that the two
// turn out to be one. It reports whether the construct has any such use.
func (w *writer) rewriteMember(site *Site, spelling token.Range, slots string) (isUsed bool) {
	file, name := w.file, w.file.Text(spelling.End-1)
	for p := site.Statement.Start; p < site.Statement.End; p++ {
		use := token.Range{Start: p, End: p + 1}
		switch {
		case !file.Is(p, name):
			continue
		case file.Spell(spelling) == name && file.Is(p-1, "->") && file.Is(p-2, "this"):
			use.Start -= 2
		case file.Spell(spelling) != "this->"+name || !file.Is(p-1, "(", ",", "=", "+", "&", "{", ")", "return"):
			continue
		}
		w.replace(use, fmt.Sprintf("__accgo_device_if_same(%s, %s_host, %[2]s[1])", w.source(use), slots))
		isUsed = true
	}
	return isUsed
}

func (w *writer) rewriteUses(site *Site, spelling token.Range, name string, isUsed bool) {
	file := w.file
	for p := site.Statement.Start; p < site.Statement.End; p++ {
		use := token.Range{Start: p, End: min(p+spelling.End-spelling.Start, site.Statement.End)}
		if !file.Is(p-1, ".", "->", "::") && file.Spell(use) == file.Spell(spelling) {
			w.replace(use, name+strings.Repeat("\n", strings.Count(w.source(use), "\n")))
			isUsed = true
		}
	}
	if !isUsed {
		w.Warnf(spelling.Start, "acc-unused-device-address",
			"'%s' is not spelled so in this construct, where any other spelling has the host's address",
			file.Spell(spelling))
	}
}
