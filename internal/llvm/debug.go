package llvm

import (
	"cmp"
	"fmt"
	"slices"

	"accgo/internal/ir"
	"accgo/internal/source"
)

// debugInfo describes regions to a debugger, within the host's compile unit.
type debugInfo struct {
	*modulePrinter
	optimized bool
	// hasVariables is false of a unit that has only line tables, into which LLVM cannot emit variables.
	hasVariables bool
	// mainFile is the node of the unit's file, and directory that file's folder, in quotes.
	mainFile, directory string
	records             map[*ir.Record]string
}

func newDebugInfo(p *modulePrinter, optimized bool) *debugInfo {
	unit := p.host.Node(p.host.unit)
	return &debugInfo{
		modulePrinter: p,
		optimized:     optimized,
		hasVariables:  unit.Get("emissionKind") == "FullDebug",
		mainFile:      unit.Get("file"),
		directory:     p.host.Node(unit.Get("file")).Get("directory"),
		records:       map[*ir.Record]string{},
	}
}

// place returns the node of a position's file, and its line.
func (d *debugInfo) place(at source.Pos) (file string, line int) {
	name, line := d.module.File.Locate(at)
	if name == d.module.File.MainFile() {
		return d.mainFile, line
	}
	name = d.module.DebugNames.Apply(name)
	return d.node("!DIFile(filename: %s, directory: %s)", ir.Quote(name), d.directory), line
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

// scopesOf describes a function, and a block for the scope of each of its variables.
func (d *debugInfo) scopesOf(function *ir.Function) *debugScopes {
	s := &debugScopes{debugInfo: d, function: function, subprogram: d.subprogramNode(function)}
	for _, extent := range variableScopes(function.Body) {
		file, line := d.place(extent.Start)
		node := d.distinctNode("!DILexicalBlock(scope: %s, file: %s, line: %d)", s.scopeAt(extent.Start), file, line)
		s.blocks = append(s.blocks, debugBlock{extent, node})
	}
	return s
}

func (d *debugInfo) subprogramNode(function *ir.Function) string {
	file, line := d.place(function.At)
	flags := "DISPFlagLocalToUnit | DISPFlagDefinition"
	if d.optimized {
		flags += " | DISPFlagOptimized"
	}
	signature := d.node("!DISubroutineType(types: !{%s})", d.typeNode(function.Signature.Elem))
	return d.distinctNode(
		"!DISubprogram(name: %s, scope: %s, file: %s, line: %d, scopeLine: %d, type: %s, spFlags: %s, unit: %s)",
		ir.Quote(function.SourceName), file, file, line, line, signature, flags, d.host.unit)
}

// variableScopes returns the distinct scopes of a body's variables, each after those that enclose it.
func variableScopes(body *ir.Region) (extents []source.Range) {
	for _, alloca := range ir.All[*ir.Alloca](body) {
		if alloca.Variable != nil {
			extents = append(extents, alloca.Variable.Scope)
		}
	}
	for _, describe := range ir.All[*ir.Describe](body) {
		extents = append(extents, describe.Variable.Scope)
	}
	slices.SortFunc(extents, func(a, b source.Range) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End))
	})
	return slices.DeleteFunc(slices.Compact(extents), source.Range.Empty)
}

// scopeAt returns the innermost scope around a position.
func (s *debugScopes) scopeAt(at source.Pos) string {
	for _, block := range slices.Backward(s.blocks) {
		if block.extent.Contains(at) {
			return block.node
		}
	}
	return s.subprogram
}

// location returns the node for an instruction's !dbg.
func (s *debugScopes) location(at source.Pos) string {
	at = cmp.Or(at, s.function.At)
	file, line := s.place(at)
	scope := s.node("!DILexicalBlockFile(scope: %s, file: %s, discriminator: 0)", s.scopeAt(at), file)
	return s.locationNode(line, scope)
}

func (s *debugScopes) locationNode(line int, scope string) string {
	return s.node("!DILocation(line: %d, scope: %s)", line, scope)
}

// declaration returns the operands of #dbg_declare that follow the address.
func (s *debugScopes) declaration(variable *ir.Variable, expression string) string {
	scope := s.subprogram
	if i := slices.IndexFunc(s.blocks, func(b debugBlock) bool { return b.extent == variable.Scope }); i >= 0 {
		scope = s.blocks[i].node
	}
	file, line := s.place(cmp.Or(variable.At, s.function.At))
	node := s.distinctNode("!DILocalVariable(name: %s, scope: %s, file: %s, line: %d, type: %s)",
		ir.Quote(variable.Name), scope, file, line, s.typeNode(variable.Type))
	return fmt.Sprintf("%s, !DIExpression(%s), %s", node, expression, s.locationNode(line, scope))
}

// describe tells the debugger where a variable is. expression says how to get there from address.
func (f *functionPrinter) describe(address string, variable *ir.Variable, expression string) {
	if f.scopes != nil && f.scopes.hasVariables {
		fmt.Fprintf(&f.body, "  #dbg_declare(ptr %s, %s)\n", address, f.scopes.declaration(variable, expression))
	}
}

// describeIndirect describes a variable that is outside the frame. Unoptimised code keeps the address in a slot of the
// frame, since a register would not hold it for long.
func (f *functionPrinter) describeIndirect(address string, variable *ir.Variable) {
	if f.scopes == nil || f.scopes.optimized {
		f.describe(address, variable, "")
		return
	}
	slot := f.fresh("%v")
	fmt.Fprintf(&f.allocas, "  %s = alloca ptr, align 8\n", slot)
	fmt.Fprintf(&f.body, "  store ptr %s, ptr %s\n", address, slot)
	f.describe(slot, variable, "DW_OP_deref")
}
