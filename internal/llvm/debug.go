package llvm

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"accgo/internal/ir"
	"accgo/internal/source"
)

// debugInfo describes regions to a debugger, within the host's compile unit.
type debugInfo struct {
	*modulePrinter
	optimized bool
	mainFile  string
	records   map[*ir.Record]string
}

var (
	fileField      = regexp.MustCompile(`file: (!\d+)`)
	directoryField = regexp.MustCompile(`directory: ("[^"]*")`)
)

func newDebugInfo(p *modulePrinter, optimized bool) *debugInfo {
	return &debugInfo{p, optimized, fileField.FindStringSubmatch(p.host.nodes[p.host.unit])[1], map[*ir.Record]string{}}
}

func (d *debugInfo) place(at source.Pos) (file string, line int) {
	name, line := d.module.File.Locate(at)
	if name == d.module.File.MainFile() {
		return d.mainFile, line
	}
	return d.node("!DIFile(filename: %s, directory: %s)", ir.Quote(d.module.DebugNames.Apply(name)), directoryField.FindStringSubmatch(d.host.nodes[d.mainFile])[1]), line
}

// debugScopes is the lexical blocks of one function.
type debugScopes struct {
	*debugInfo
	function   *ir.Function
	subprogram string
	// blocks is in order of their starts, so each follows those that enclose it.
	blocks []debugBlock
}

type debugBlock struct {
	extent source.Range
	node   string
}

func (d *debugInfo) subprogram(function *ir.Function) *debugScopes {
	file, line := d.place(function.At)
	flags := "DISPFlagLocalToUnit | DISPFlagDefinition"
	if d.optimized {
		flags += " | DISPFlagOptimized"
	}
	s := &debugScopes{debugInfo: d, function: function}
	s.subprogram = d.distinctNode("!DISubprogram(name: %s, scope: %s, file: %[2]s, line: %d, scopeLine: %[3]d, type: %s, spFlags: %s, unit: %s)",
		ir.Quote(function.SourceName), file, line, d.node("!DISubroutineType(types: !{%s})", d.typeNode(function.Signature.Elem)), flags, d.host.unit)
	var extents []source.Range
	for _, alloca := range ir.All[*ir.Alloca](function.Body) {
		if alloca.Variable != nil {
			extents = append(extents, alloca.Variable.Scope)
		}
	}
	for _, describe := range ir.All[*ir.Describe](function.Body) {
		extents = append(extents, describe.Variable.Scope)
	}
	slices.SortFunc(extents, func(a, b source.Range) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End)) })
	for _, extent := range slices.DeleteFunc(slices.Compact(extents), source.Range.Empty) {
		file, line := d.place(extent.Start)
		s.blocks = append(s.blocks, debugBlock{extent, d.distinctNode("!DILexicalBlock(scope: %s, file: %s, line: %d)", s.scopeAt(extent.Start), file, line)})
	}
	return s
}

func (s *debugScopes) scopeAt(at source.Pos) string {
	for _, block := range slices.Backward(s.blocks) {
		if block.extent.Contains(at) {
			return block.node
		}
	}
	return s.subprogram
}

func (s *debugScopes) location(at source.Pos) string {
	at = cmp.Or(at, s.function.At)
	file, line := s.place(at)
	scope := s.node("!DILexicalBlockFile(scope: %s, file: %s, discriminator: 0)", s.scopeAt(at), file)
	return s.node("!DILocation(line: %d, scope: %s)", line, scope)
}

// declaration returns the operands of #dbg_declare that follow the address.
func (s *debugScopes) declaration(variable *ir.Variable, expression string) string {
	scope := s.subprogram
	if i := slices.IndexFunc(s.blocks, func(b debugBlock) bool { return b.extent == variable.Scope }); i >= 0 {
		scope = s.blocks[i].node
	}
	file, line := s.place(cmp.Or(variable.At, s.function.At))
	node := s.distinctNode("!DILocalVariable(name: %s, scope: %s, file: %s, line: %d, type: %s)", ir.Quote(variable.Name), scope, file, line, s.typeNode(variable.Type))
	return fmt.Sprintf("%s, !DIExpression(%s), %s", node, expression, s.node("!DILocation(line: %d, scope: %s)", line, scope))
}

func (d *debugInfo) typeNode(t *ir.Type) string {
	encoding := byType(spellings{"signed", "unsigned", "float"}, t)
	switch t.Kind {
	case ir.VoidKind, ir.FunctionKind:
		return "null"
	case ir.PointerKind:
		return d.node("!DIDerivedType(tag: DW_TAG_pointer_type, baseType: %s, size: 64)", d.typeNode(t.Elem))
	case ir.ArrayKind:
		return d.node("!DICompositeType(tag: DW_TAG_array_type, baseType: %s, size: %d, elements: !{!DISubrange(count: %d)})", d.typeNode(t.Elem), 8*t.Size(), max(t.Len, -1))
	case ir.RecordKind:
		return d.recordNode(t.Record)
	case ir.BoolKind:
		encoding = "boolean"
	case ir.ComplexKind:
		encoding = "complex_float"
	case ir.IntKind:
		if t.Size() == 1 {
			encoding += "_char"
		}
	}
	return d.node("!DIBasicType(name: %s, size: %d, encoding: DW_ATE_%s)", ir.Quote(d.module.Notation.Type(t.Unqualified())), 8*t.Size(), encoding)
}

func (d *debugInfo) recordNode(record *ir.Record) string {
	if d.records[record] != "" {
		return d.records[record]
	}
	self := d.reserveNode()
	d.records[record] = self
	var members []string
	for _, field := range record.Fields {
		layout := fmt.Sprintf("size: %d, offset: %d", 8*field.Type.Size(), 8*field.Offset)
		if field.Width > 0 {
			layout = fmt.Sprintf("size: %d, offset: %d, flags: DIFlagBitField, extraData: i64 %d", field.Width, 8*field.Offset+field.Bit, 8*field.Offset)
		}
		members = append(members, d.node("!DIDerivedType(tag: DW_TAG_member, name: %s, scope: %s, baseType: %s, %s)", ir.Quote(field.Name), self, d.typeNode(field.Type), layout))
	}
	tag := map[bool]string{false: "structure", true: "union"}[record.IsUnion]
	return d.defineNode(self, "distinct !DICompositeType(tag: DW_TAG_%s_type, name: %s, size: %d, elements: !{%s})", tag, ir.Quote(record.Tag), 8*record.Size, strings.Join(members, ", "))
}
