package raise

import (
	"slices"
	"strings"

	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/program"
	"accgo/internal/ir"
	"accgo/internal/libc"
	"accgo/internal/llvm/text"
	"accgo/internal/token"
)

// symbols has the IR's counterpart of each function and global variable that device code names.
type symbols struct {
	globals map[string]*ir.Global
	// functions gives the function that each of those is, and contents the bytes of each constant.
	functions map[ir.Value]*program.Function
	contents  map[*ir.Variable][]byte
	// externTypes has the node of the type of each variable that is only declared, if some clause tells it.
	externTypes map[string]string
	// isDeclared has the functions that Thunks declares.
	isDeclared map[string]bool
}

func newSymbols() symbols {
	return symbols{
		globals: map[string]*ir.Global{}, functions: map[ir.Value]*program.Function{},
		contents: map[*ir.Variable][]byte{}, externTypes: map[string]string{}, isDeclared: map[string]bool{},
	}
}

// findTypesOfExterns makes up for the debug information that clang does not give a mere declaration.
func (u *Unit) findTypesOfExterns() {
	for _, function := range u.MarkedFunctions() {
		body := function.Body()
		for _, marker := range body.Markers {
			for block := range body.BlocksOf(body.ArmOf(marker)) {
				u.noteTypesOfExterns(body, block)
			}
		}
	}
}

func (u *Unit) noteTypesOfExterns(body *program.Body, block *program.Block) {
	for _, in := range block.Instructions {
		if in.Opcode != text.Store || !strings.HasPrefix(in.Operands[0].Value, "@") {
			continue
		}
		name, d := text.GlobalName(in.Operands[0].Value), body.Declarations[in.Operands[1].Value]
		if u.Global(name) == nil || d == nil || d.Name != mark.ValueName {
			continue
		}
		// A first member has the same address, and comes later.
		pointee := u.Node(d.Type).Get("baseType")
		if known := u.externTypes[name]; known == "" || u.DebugType(pointee).Size() > u.DebugType(known).Size() {
			u.externTypes[name] = pointee
		}
	}
}

// MarkedFunctions returns the functions that have directives.
func (u *Unit) MarkedFunctions() (marked []*program.Function) {
	for _, each := range u.Functions {
		if function := u.Function(each.Name); function.Mentions(mark.SiteMarker) {
			marked = append(marked, function)
		}
	}
	return marked
}

// FunctionAt returns the function that a value is the address of, or nil.
func (u *Unit) FunctionAt(v ir.Value) *program.Function {
	if cast, isCast := v.(*ir.Cast); isCast {
		return u.FunctionAt(cast.Value)
	}
	return u.functions[v]
}

// symbol returns the address of a function or a variable. The statement of a construct names a variable as the host's,
// which a clause can then stand for. A function that it calls names the variable itself, inlined or not.
func (f *frame) symbol(name string) ir.Value {
	if function := f.Function(name); function != nil {
		return f.hostFunction(function)
	}
	global := f.global(name, f.At)
	if global.Host == nil {
		return global
	}
	variable := global.Host.Variable
	if f.outside != nil && !f.outside.site.Statement.Contains(variable.At) {
		return f.outside.Variable(variable)
	}
	if variable.IsThreadLocal {
		f.unsupported("the thread-local variable '%s'", variable.Name)
	}
	return global
}

func (u *Unit) hostFunction(function *program.Function) *ir.Global {
	if u.globals[function.Name] == nil {
		host := &ir.HostSymbol{Name: function.SourceName(), Address: program.Symbol(function.Name)}
		host.IsLibrary = u.isLibrary(function)
		host.IsOwn = text.IsMangled(function.Name) || function.IsDefinition && !isStandIn(function)
		global := &ir.Global{Name: host.Name, Elem: u.signatureOf(function), Host: host}
		u.globals[function.Name], u.functions[global] = u.Module.AddGlobal(global), function
	}
	return u.globals[function.Name]
}

// isStandIn reports whether a definition is a header's own version of a function that a library has too.
func isStandIn(function *program.Function) bool {
	return function.Keywords.Has("available_externally") || strings.HasSuffix(function.Name, ".inline")
}

// isLibrary reports whether a function has the meaning that the C library gives its name, if it gives one.
func (u *Unit) isLibrary(function *program.Function) bool {
	isBuiltin := !u.C.NoBuiltins && !slices.Contains(u.C.NotBuiltin, function.Name)
	return !text.IsMangled(function.Name) && (!function.IsDefinition || isStandIn(function)) && isBuiltin
}

// global returns a variable. used is a place that names it.
func (u *Unit) global(name string, used token.Pos) *ir.Global {
	if u.globals[name] != nil {
		return u.globals[name]
	}
	defined := u.Global(name)
	bytes := u.Bytes(defined)
	if bytes != nil && defined.Keywords.Has("private") {
		// This is a literal, or the first value of a local aggregate.
		u.globals[name] = u.literal(u.LLVMType(defined.Type), bytes)
		return u.globals[name]
	}
	variable := u.staticVariable(defined, used)
	u.contents[variable] = bytes
	_, node := u.Described(defined)
	host := &ir.HostSymbol{Name: variable.Name, Address: program.Symbol(name), Variable: variable}
	scope := u.Node(node.Get("scope")).Kind
	host.IsLocal = scope == "DISubprogram" || scope == "DILexicalBlock"
	u.globals[name] = u.Module.AddGlobal(&ir.Global{Name: variable.Name, Elem: variable.Type, Host: host})
	return u.globals[name]
}

func (u *Unit) literal(t *ir.Type, bytes []byte) *ir.Global {
	return u.Module.AddGlobal(&ir.Global{Name: "accgo.text", Elem: t.Qualified(ir.Const), Text: bytes})
}

func (u *Unit) staticVariable(defined *text.Global, used token.Pos) *ir.Variable {
	nodeName, node := u.Described(defined)
	variable := &ir.Variable{
		Name: program.NameOf(node), At: u.Place(nodeName, token.Range{}), HostAddress: program.Symbol(defined.Name),
		IsStatic: true, Escapes: true, HasOtherName: defined.Kind == text.Alias || u.hasAlias(defined),
		IsWeak: defined.Keywords.Has("extern_weak"),
	}
	isThreadLocal := func(keyword string) bool { return strings.HasPrefix(keyword, "thread_local") }
	if slices.ContainsFunc(defined.Keywords, isThreadLocal) {
		variable.IsThreadLocal, variable.HostAddress = true, program.ThreadLocal{Variable: program.Symbol(defined.Name)}
	}
	typeNode := node.Get("type")
	if variable.Name == "" {
		variable.Name, typeNode = text.SourceName(defined.Name), u.externTypes[defined.Name]
	}
	if variable.At == 0 {
		variable.At = u.firstMention(variable.Name, used)
	}
	variable.Type = u.LLVMType(defined.Type)
	if typeNode != "" {
		variable.Type = u.DebugType(typeNode)
	} else if libc.IsStandardStream(defined.Name) {
		// The passes leave a pointer to a struct alone when it only goes to the library.
		variable.Type = ir.PointerTo(&ir.Type{Kind: ir.RecordKind, Record: &ir.Record{Tag: "FILE"}})
	}
	variable.Type = u.StaticBindings(defined.Name, variable.Type)
	if t := variable.Type; t.Kind == ir.ArrayKind && t.Len <= 0 {
		variable.Type = ir.ArrayOf(t.Elem, ir.UnknownLength)
	}
	switch {
	case defined.Kind == text.Constant, defined.Value == "" && u.isDeclaredConst(variable):
		variable.Type = variable.Type.Qualified(ir.Const)
	case variable.Type.Innermost().Kind == ir.RecordKind:
		// It may have a mutable member.
		variable.Type = WithoutConst(variable.Type)
	}
	return variable
}

// isDeclaredConst finds "extern const Class name;". LLVM does not say so, and the object may be in read-only memory.
func (u *Unit) isDeclaredConst(variable *ir.Variable) bool {
	file, name := u.File, variable.Name[strings.LastIndexByte(variable.Name, ':')+1:]
	for p := file.Code.Start; p < file.Code.End; p++ {
		if !file.Is(p, "extern") {
			continue
		}
		declaration := token.Range{Start: p, End: file.Code.End}
		declaration.End = file.Find(declaration, ";", "{", "[", "(", "*", "&")
		if file.Is(declaration.End-1, name) && file.Find(declaration, "const") < declaration.End {
			return true
		}
	}
	return false
}

func (u *Unit) hasAlias(defined *text.Global) bool {
	return slices.ContainsFunc(u.Globals, func(other *text.Global) bool {
		return other.Kind == text.Alias && text.GlobalName(other.Value) == defined.Name
	})
}

// firstMention returns where the last part of a name first occurs, or else a given place.
func (u *Unit) firstMention(name string, otherwise token.Pos) token.Pos {
	name = name[strings.LastIndexByte(name, ':')+1:]
	isName := func(t token.Token) bool { return t.Text == name }
	if at := slices.IndexFunc(u.File.Tokens[:u.File.Code.End], isName); at > 0 {
		return token.Pos(at)
	}
	return otherwise
}

// contentsOf returns the bytes of the constant that a value is the address of, or nil.
func (u *Unit) contentsOf(address ir.Value) []byte {
	switch o := address.(type) {
	case *ir.HostVariable:
		return u.contents[o.Variable]
	case *ir.Global:
		if o.Host != nil {
			return u.contents[o.Host.Variable]
		}
		return o.Text
	}
	return nil
}
