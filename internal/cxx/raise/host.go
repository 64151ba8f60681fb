package raise

import (
	"slices"
	"strings"

	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/program"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
	"accgo/internal/token"
)

// Host is a function of the host's that has directives. Each instance of a template is one.
type Host struct {
	*Unit
	Function *program.Function
	// Entry has the op of each variable that the directives use.
	Entry *ir.Region
	// Slots has the value of the function's that each of its own variables is at.
	Slots map[*ir.Variable]string
	// References has those that are references. Their type is that of a pointer.
	References map[*ir.Variable]bool

	ops   map[*ir.Variable]*ir.HostVariable
	named map[string]*ir.Variable
}

// NewHost starts on a function.
func (u *Unit) NewHost(function *program.Function) *Host {
	return &Host{
		Unit: u, Function: function, Entry: &ir.Region{}, Slots: map[*ir.Variable]string{},
		References: map[*ir.Variable]bool{}, ops: map[*ir.Variable]*ir.HostVariable{}, named: map[string]*ir.Variable{},
	}
}

// Variable returns the address of one of the host's variables.
func (h *Host) Variable(variable *ir.Variable) *ir.HostVariable {
	if h.ops[variable] == nil {
		entry := &ir.Builder{Region: h.Entry, At: variable.At}
		h.ops[variable] = ir.Emit(entry, ir.PointerTo(variable.Type), &ir.HostVariable{Variable: variable})
	}
	return h.ops[variable]
}

// outside is the rest of the function that an arm is raised from.
type outside struct {
	*Host
	site   *mark.Site
	arm    program.Arm
	blocks map[*program.Block]bool
}

// Raise raises a site that the host runs, given its marker.
func (h *Host) Raise(marker *text.Instruction) *Directive {
	site := h.Sites[program.MarkerIndex(marker)]
	top := h.newRaiser(site.Pragma).newFrame(h.Function, site.Pragma)
	return top.directive(marker, func(guard *text.Instruction) *ir.Region {
		f := h.newRaiser(site.Pragma).newFrame(h.Function, site.Pragma)
		arm := f.body.ArmOf(guard)
		f.near, f.outside = site.Extent(), &outside{h, site, arm, f.body.BlocksOf(arm)}
		region := f.arm(guard)
		f.finish(region)
		return region
	})
}

// scratchSlots serve a whole function, and hold nothing from one statement to the next.
var scratchSlots = []string{destinationSlot, "%exn.slot", "%ehselector.slot"}

// isOutside reports whether a value that has not been raised is the host's.
func (f *frame) isOutside(name string) bool {
	o := f.outside
	if o == nil || slices.Contains(scratchSlots, name) {
		return false
	}
	if definition := f.body.Definitions[name]; definition == nil || definition.Opcode != text.Alloca {
		return true
	}
	if d := f.body.Declarations[name]; d != nil {
		return !o.blocks[f.body.BlockOf[d.Record]]
	}
	// The code that handles exceptions comes later, and may destroy the arm's own temporaries.
	isEarlier := func(user *text.Instruction) bool { return f.body.BlockOf[user].Index < o.arm.Entry.Index }
	return slices.ContainsFunc(f.body.Users[name], isEarlier)
}

// fromOutside returns a value of the host's.
func (f *frame) fromOutside(operand text.Operand) ir.Value {
	name, h := operand.Value, f.outside.Host
	definition := f.body.Definitions[name]
	isObject := f.body.Declarations[name] != nil || definition != nil && definition.Opcode == text.Alloca
	if !isObject && (f.isFromThis(name) || f.isFromReference(name)) {
		// Clang loads these once, at the top of the function. The construct must name what they come from.
		return f.instruction(definition)
	}
	if h.named[name] == nil && isObject {
		h.named[name] = f.hostObject(name)
	} else if h.named[name] == nil {
		h.named[name] = hidden("value", f.LLVMType(operand.Type), program.Operand{Type: operand.Type, Value: name})
	}
	if isObject {
		return h.Variable(h.named[name])
	}
	return f.Load(h.Variable(h.named[name]))
}

// hidden makes a variable that holds a value which the user has no name for, such as the length of an array.
func hidden(name string, t *ir.Type, value program.Expression) *ir.Variable {
	return &ir.Variable{Name: name, Type: t, HostAddress: program.Spilled{Value: value}}
}

// isFromThis reports whether a value is "this", or the one that a lambda has captured.
func (f *frame) isFromThis(name string) bool {
	definition := f.body.Definitions[name]
	if definition == nil || definition.Opcode != text.Load && definition.Opcode != text.GetElementPtr {
		return false
	}
	from := definition.Operands[0].Value
	return (definition.Type == "ptr" || definition.Opcode != text.Load) && (from == "%this.addr" || f.isFromThis(from))
}

// isFromReference reports whether a value is what a reference is bound to. OpenMP's shared variables are such.
func (f *frame) isFromReference(name string) bool {
	load := f.body.Definitions[name]
	if load == nil || load.Opcode != text.Load {
		return false
	}
	d := f.body.Declarations[load.Operands[0].Value]
	return d != nil && f.IsReference(d.Type)
}

// hostObject describes what an alloca or a parameter is the address of.
func (f *frame) hostObject(name string) *ir.Variable {
	d, definition := f.body.Declarations[name], f.body.Definitions[name]
	variable := &ir.Variable{Name: "temporary", At: f.At, HostAddress: program.Operand{Type: "ptr", Value: name}}
	f.outside.Slots[variable] = name
	if d != nil && d.Name != "" {
		variable.Name, variable.At = d.Name, f.declaredAt(d)
	}
	switch bindings := f.function.Bindings(name); {
	case bindings != nil:
		variable.Type = bindings
		f.outside.References[variable] = bindings.Kind == ir.PointerKind
	case definition == nil || definition.Opcode != text.Alloca:
		variable.Type = f.DebugType(d.Type)
	case len(definition.Operands) > 0:
		variable.Type = f.DebugType(d.Type)
		count := program.Operand{Type: definition.Operands[0].Type, Value: definition.Operands[0].Value}
		bytes := program.Product{Count: count, Factor: f.LLVMType(definition.Type).Size()}
		variable.Bytes = hidden("size of "+variable.Name, ir.Long, bytes)
	default:
		variable.Type = f.typeOfSlot(name)
		f.outside.References[variable] = d != nil && f.isHeldByReference(d, definition)
	}
	variable.PointsToOne = variable.Name == "this"
	if variable.PointsToOne || f.outside.References[variable] {
		variable.Type = ir.PointerTo(f.MostDerived(variable.Type.Elem))
	}
	if variable.Type.Innermost().Kind == ir.RecordKind {
		// It may have a mutable member.
		variable.Type = WithoutConst(variable.Type)
	}
	return variable
}

func (f *frame) isHeldByReference(d *program.Declaration, alloca *text.Instruction) bool {
	return alloca.Type == "ptr" && f.IsReference(d.Type)
}

// declaredAt gives "this", which has no place, that of its function.
func (f *frame) declaredAt(d *program.Declaration) token.Pos {
	if strings.HasPrefix(d.Name, "__accgo") {
		return 0
	}
	if at := f.Place(d.Record.Record[3], token.Range{}); at != 0 {
		return at
	}
	return max(f.function.At(), f.File.Code.Start)
}
