package program

import (
	"slices"
	"strconv"
	"strings"

	"accgo/internal/cxx/mark"
	"accgo/internal/llvm/text"
	"accgo/internal/token"
)

// Function is a function of the module. Its body is taken apart by the first call of Body.
type Function struct {
	*text.Function
	program *Program
	body    *Body
}

// Subprogram returns the function's debug information, which has no fields if there is none.
func (f *Function) Subprogram() text.Node { return f.program.Node(f.Attachments.Get("dbg")) }

// At returns where the function is defined, or 0.
func (f *Function) At() token.Pos { return f.program.Place(f.Attachments.Get("dbg"), token.Range{}) }

// IsUsers reports whether the function is defined outside the system's headers.
func (f *Function) IsUsers() bool { return f.At() != 0 && !f.program.File.IsInSystemHeader(f.At()) }

// SourceName returns what messages call the function.
func (f *Function) SourceName() string { return text.SourceName(f.Name) }

// Mentions reports whether the function's text has a symbol. It reads no body.
func (f *Function) Mentions(symbol string) bool {
	return f.IsDefinition && strings.Contains(f.program.Source(f.Span), "@"+symbol+"(")
}

// Callees returns the definitions that a definition calls by name.
func (f *Function) Callees() (callees []*Function) {
	for _, block := range f.Body().Blocks {
		for _, in := range block.Instructions {
			if callee := f.program.Function(text.GlobalName(in.Callee)); callee != nil && callee.IsDefinition {
				callees = append(callees, callee)
			}
		}
	}
	return callees
}

// HasAttribute reports whether the function has an attribute such as nounwind.
func (f *Function) HasAttribute(name string) bool {
	return f.program.AttributeGroups[f.AttributeGroup].Has(name)
}

// Block is a basic block.
type Block struct {
	*text.Block
	// Index is its place in the text.
	Index int
}

// Terminator returns the block's last instruction.
func (b *Block) Terminator() *text.Instruction { return b.Instructions[len(b.Instructions)-1] }

// Declaration is a variable, as a #dbg_declare describes it.
type Declaration struct {
	// Node is the name of its node, and Type that of its type's.
	Node, Name, Type string
	IsArtificial     bool
	IsParameter      bool
	Record           *text.Instruction
}

// Body is the code of a function. Its values are named as they are written, with their sigils.
type Body struct {
	Blocks []*Block
	// Size is the number of instructions.
	Size        int
	Definitions map[string]*text.Instruction
	// Users leaves out the markers of lifetimes.
	Users   map[string][]*text.Instruction
	BlockOf map[*text.Instruction]*Block
	// Declarations has the variable that each value is the address of. One that shares its storage has no Type.
	Declarations map[string]*Declaration
	// Markers has the calls of SiteMarker.
	Markers []*text.Instruction

	labels             map[string]*Block
	bindings           map[string][]binding
	isBoundByReference map[string]bool
}

// Body returns the code of a definition.
func (f *Function) Body() *Body {
	if f.body != nil {
		return f.body
	}
	blocks, err := f.ReadBody()
	if err != nil {
		panic(err)
	}
	b := &Body{
		Definitions: map[string]*text.Instruction{}, Users: map[string][]*text.Instruction{},
		BlockOf: map[*text.Instruction]*Block{}, Declarations: map[string]*Declaration{}, labels: map[string]*Block{},
		bindings: map[string][]binding{}, isBoundByReference: map[string]bool{},
	}
	var records []*text.Instruction
	for i, read := range blocks {
		block := &Block{read, i}
		b.Blocks, b.labels[read.Label] = append(b.Blocks, block), block
		for _, in := range read.Instructions {
			b.add(in, block)
			if in.Opcode == "#dbg_declare" {
				records = append(records, in)
			}
		}
	}
	for _, record := range records {
		f.declare(b, record)
	}
	f.body = b
	return b
}

func (b *Body) add(in *text.Instruction, block *Block) {
	b.Size++
	b.BlockOf[in] = block
	if in.Result != "" {
		b.Definitions[in.Result] = in
	}
	if in.Callee == "@"+mark.SiteMarker {
		b.Markers = append(b.Markers, in)
	}
	if strings.HasPrefix(in.Callee, "@llvm.lifetime.") {
		return
	}
	for _, operand := range in.Operands {
		if operand.Type != "label" && strings.HasPrefix(operand.Value, "%") {
			b.Users[operand.Value] = append(b.Users[operand.Value], in)
		}
	}
}

// DeclaredAddress returns the value that a #dbg_declare is about.
func DeclaredAddress(record *text.Instruction) string {
	return strings.TrimPrefix(record.Record[0], "ptr ")
}

func (f *Function) declare(b *Body, record *text.Instruction) {
	address, node, expression := DeclaredAddress(record), f.program.Node(record.Record[1]), record.Record[2]
	d := &Declaration{
		Node: record.Record[1], Name: NameOf(node), Type: node.Get("type"), Record: record,
		IsArtificial: strings.Contains(node.Get("flags"), "DIFlagArtificial"), IsParameter: node.Get("arg") != "",
	}
	b.noteBinding(address, *d)
	switch parameter := b.StoredParameter(address); {
	case expression == "!DIExpression(DW_OP_deref)" && parameter != "" && b.Declarations[parameter] == nil:
		// An object that is passed or returned by its address has that in a slot, for debuggers alone.
		b.Declarations[parameter] = d
	case b.Declarations[address] != nil:
		// These are structured bindings, or the members of an anonymous union.
		b.Declarations[address].Type = ""
	case expression != "!DIExpression()":
		d.Type = ""
		fallthrough
	default:
		b.Declarations[address] = d
	}
}

// IsParameter reports whether a value is one of the function's.
func (b *Body) IsParameter(value string) bool {
	return strings.HasPrefix(value, "%") && b.Definitions[value] == nil
}

// OnlyStore returns the one store to a slot that is otherwise only loaded, or nil.
func (b *Body) OnlyStore(slot string) (store *text.Instruction) {
	if definition := b.Definitions[slot]; definition == nil || definition.Opcode != text.Alloca {
		return nil
	}
	for _, user := range b.Users[slot] {
		switch {
		case user.Keywords.Has("volatile"):
			return nil
		case user.Opcode == text.Load && user.Type == b.Definitions[slot].Type:
		case user.Opcode == text.Store && user.Operands[0].Value != slot && store == nil:
			store = user
		default:
			return nil
		}
	}
	if store == nil || store.Operands[0].Type != b.Definitions[slot].Type {
		return nil
	}
	return store
}

// StoredParameter returns the parameter that a slot holds throughout, or "".
func (b *Body) StoredParameter(slot string) string {
	store := b.OnlyStore(slot)
	if store == nil {
		return ""
	}
	value := store.Operands[0].Value
	if widening := b.Definitions[value]; widening != nil && widening.Opcode == "zext" && b.BlockOf[store].Index == 0 {
		// A bool is wider in memory.
		value = widening.Operands[0].Value
	}
	if !b.IsParameter(value) {
		return ""
	}
	return value
}

// Block returns the block that an operand names.
func (b *Body) Block(label text.Operand) *Block { return b.labels[text.LocalName(label.Value)] }

// Successors returns where a block leads, in the order of the text. That includes where exceptions go.
func (b *Body) Successors(block *Block) (next []*Block) {
	last := block.Terminator()
	for _, operand := range slices.Concat(last.Operands, last.Targets) {
		if operand.Type == "label" {
			next = append(next, b.Block(operand))
		}
	}
	return next
}

// Arm is the code that a marker guards.
type Arm struct {
	// Branch goes to Entry or else to Join, where the arm ends too.
	Branch      *text.Instruction
	Entry, Join *Block
}

// ArmOf returns the arm of a call of a marker.
func (b *Body) ArmOf(marker *text.Instruction) Arm {
	branch := b.Users[marker.Result][0]
	return Arm{branch, b.Block(branch.Operands[1]), b.Block(branch.Operands[2])}
}

// MarkerIndex returns the number of the site or the part that a marker is called with.
func MarkerIndex(marker *text.Instruction) int {
	index, _ := strconv.Atoi(marker.Operands[0].Value)
	return index
}

// BodyMarker returns the call that guards the statement of a site, given the site's own marker.
func (b *Body) BodyMarker(site *text.Instruction) *text.Instruction {
	block := b.ArmOf(site).Join
	for {
		for _, in := range block.Instructions {
			if in.Callee == "@"+mark.BodyMarker {
				return in
			}
		}
		block = b.Successors(block)[0]
	}
}

// BlocksOf returns the blocks of an arm. It does not follow exceptions.
func (b *Body) BlocksOf(arm Arm) map[*Block]bool {
	blocks := map[*Block]bool{}
	var visit func(block *Block)
	visit = func(block *Block) {
		if block == arm.Join || blocks[block] {
			return
		}
		blocks[block] = true
		next := b.Successors(block)
		if block.Terminator().Opcode == text.Invoke {
			next = next[:1]
		}
		for _, successor := range next {
			visit(successor)
		}
	}
	visit(arm.Entry)
	return blocks
}
