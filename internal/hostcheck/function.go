package hostcheck

import (
	"regexp"
	"strings"

	"accgo/internal/abi"
)

// function is the state of one definition.
type function struct {
	*instrumenter
	definitions map[string]instruction
	// escapes has the variables whose address is taken. No other can be mapped.
	escapes map[string]bool
	// variables is those of them that last until the function returns.
	variables []instruction
	name      string
	// at and loopLine are those of the present instruction.
	at       place
	loopLine int
}

var localName = regexp.MustCompile(`%("[^"]*"|[-\w.$]+)`)

func (in *instrumenter) function(lines []string) {
	f := &function{instrumenter: in, definitions: map[string]instruction{}, escapes: map[string]bool{}}
	var body []instruction
	for _, line := range lines {
		current := readInstruction(line)
		body, f.definitions[current.result] = append(body, current), current
		f.findEscapes(current)
	}
	f.name = strings.Trim(definedName(lines[0]), `"`)
	// Data may stay mapped until the program ends.
	isMain := f.name == "main"
	loopLines := in.loopLines(body)
	for i, current := range body {
		f.at, f.loopLine = f.placeOf(current.text), loopLines[i]
		if current.opcode == "ret" && !isMain && !strings.Contains(body[i-1].text, " musttail ") {
			for _, variable := range f.variables {
				f.hook("host_end", f.here("", 0), "ptr "+variable.result, "i64 "+sizeOf(variable.parts[0][0]))
			}
		}
		f.instruction(current)
	}
}

func (f *function) findEscapes(in instruction) {
	text := in.text
	switch {
	case in.opcode == "store":
		text = strings.Join(in.parts[0], " ")
	case in.opcode == "load" || in.opcode == "alloca" || strings.HasPrefix(in.opcode, "#dbg_") || strings.Contains(text, " @llvm.lifetime."):
		return
	}
	for _, name := range localName.FindAllString(text, -1) {
		f.escapes[name] = true
	}
}

func (f *function) here(name string, flags int64) string {
	return f.site(site{f.at, name, f.name, flags, f.loopLine})
}

func (f *function) instruction(in instruction) {
	switch in.opcode {
	case "load":
		f.access("host_read", in.operand(1), in.parts[0][0])
	case "store":
		f.access("host_write", in.operand(1), in.parts[0][0])
	case "atomicrmw", "cmpxchg":
		if in.opcode == "atomicrmw" {
			in.parts[0] = in.parts[0][1:]
		}
		f.access("host_read", in.operand(0), in.parts[1][0])
		f.access("host_write", in.operand(0), in.parts[1][0])
	case "call", "invoke":
		f.call(in)
		return
	}
	f.out.WriteString(in.text)
	if in.opcode == "alloca" && f.escapes[in.result] && !strings.Contains(in.text, "vscale") {
		f.begin(in)
		if !hasCount(in) {
			f.variables = append(f.variables, in)
		}
	}
}

func hasCount(alloca instruction) bool { return alloca.parts[1][0] != "align" }

func (f *function) begin(alloca instruction) {
	size := sizeOf(alloca.parts[0][0])
	if hasCount(alloca) {
		size = f.compute("mul i64 %s, %s", f.long(alloca.operand(1)), size)
	}
	f.hook("host_begin", "ptr "+alloca.result, "i64 "+size)
}

// mayBeMapped is false of a pointer to a string constant, or to a variable whose address goes nowhere.
func (f *function) mayBeMapped(pointer operand) bool {
	_, isString := f.strings[pointer.value]
	isPrivate := f.definitions[pointer.value].opcode == "alloca" && !f.escapes[pointer.value]
	return pointer.typ == "ptr" && pointer.value != "null" && !isString && !isPrivate
}

func (f *function) access(hook string, address operand, typ string) {
	if f.mayBeMapped(address) && !strings.Contains(typ, "vscale") {
		f.hook(hook, f.here(f.nameOf(address.value), 0), "ptr "+address.value, "i64 "+sizeOf(typ))
	}
}

var variableName = regexp.MustCompile(`^[%@](?:\w+\.)??([A-Za-z_]\w*)(?:\.addr)?$`)

// nameOf returns the variable that an address is in or comes straight from, or "".
func (f *function) nameOf(address string) string {
	isLoaded := false
	for {
		switch in := f.definitions[address]; {
		case in.opcode == "getelementptr" && !isLoaded:
			address = in.operand(1).value
		case in.opcode == "load" && !isLoaded:
			address, isLoaded = in.operand(1).value, true
		default:
			if match := variableName.FindStringSubmatch(address); match != nil && (in.opcode == "alloca" || address[0] == '@') {
				return match[1]
			}
			return ""
		}
	}
}

func (f *function) call(in instruction) {
	callee, arguments := in.call()
	for _, argument := range arguments {
		if argument.byValue != "" {
			f.access("host_read", argument, argument.byValue)
		}
	}
	name, isDirect := strings.CutPrefix(callee, "@")
	hasLines, isDefined := f.hasLines[name]
	effects, isLibrary := libraryEffects[libraryName(name)]
	switch {
	case isLibrary && isDirect && !isDefined && fits(effects, in, arguments):
		f.libraryCall(in, effects, arguments)
		return
	case strings.HasPrefix(name, "llvm.lifetime.start"):
		f.out.WriteString(in.text)
		if variable := arguments[len(arguments)-1].value; f.escapes[variable] && f.definitions[variable].opcode == "alloca" {
			f.begin(f.definitions[variable])
		}
		return
	case strings.HasPrefix(name, "acc_") && !isDefined:
		f.hook("host_call", f.here(f.firstName(arguments), 0))
	case isDefined && !hasLines:
		f.hook("host_call", f.here("", 0))
	case !isDefined && callee != "" && !strings.HasPrefix(name, "__accgo_") && (!strings.HasPrefix(name, "llvm.") || strings.Contains(name, "mask")):
		f.lend(arguments)
	}
	if !f.isFollowed(in, name) {
		f.out.WriteString(in.text)
		return
	}
	mark := f.compute("%s", f.hookCall("i64", "host_push", f.here("", 0)))
	f.out.WriteString(in.text)
	f.hook("host_pop", "i64 "+mark)
}

// unfollowed matches the runtime's functions, and those that return twice.
var unfollowed = regexp.MustCompile(`^(?:acc_|__accgo_|accgo\d)|^(?:_*(?:sig)?setjmp|vfork|getcontext)$`)

// isFollowed reports whether a call leads to code of the program, whose reports should name it.
func (f *function) isFollowed(in instruction, callee string) bool {
	hasLines, isDefined := f.hasLines[callee]
	return f.at.file != "" && hasLines == isDefined && in.opcode == "call" && !strings.Contains(in.text, " musttail ") &&
		!unfollowed.MatchString(callee) && f.mayReachDirective(in)
}

func (f *function) firstName(arguments []operand) string {
	if len(arguments) == 0 || arguments[0].typ != "ptr" {
		return ""
	}
	return f.nameOf(arguments[0].value)
}

func (f *function) lend(arguments []operand) {
	for _, argument := range arguments {
		if f.mayBeMapped(argument) && argument.byValue == "" {
			f.hook("host_lend", f.here("", 0), "ptr "+argument.value)
		}
	}
}

func (f *function) libraryCall(in instruction, effects []effect, arguments []operand) {
	value := func(index int) operand {
		if index == result {
			return operand{typ: in.resultType(), value: in.result}
		}
		return arguments[index]
	}
	apply := func(isAfter bool) {
		for _, e := range effects {
			if e.isAfter() == isAfter {
				f.apply(e, value, arguments)
			}
		}
	}
	apply(false)
	if in.opcode == "invoke" {
		// It ends its block, so what it writes is left to be found later.
		f.lend(arguments)
	}
	if f.out.WriteString(in.text); in.opcode == "call" && !strings.Contains(in.text, " musttail ") {
		apply(true)
	}
}

// resultType returns the type of a call that gives an integer or a pointer.
func (in instruction) resultType() string {
	for _, word := range in.parts[0] {
		if word == "ptr" || word == "i32" || word == "i64" {
			return word
		}
	}
	return ""
}

func (f *function) apply(e effect, value func(int) operand, arguments []operand) {
	if e.hook == "host_exit" {
		f.hook(e.hook)
		return
	}
	pointer := value(e.pointer)
	if e.hook == printsStrings {
		for _, text := range stringArguments(f.strings[pointer.value], arguments[e.pointer+1:]) {
			f.apply(effect{hook: "host_read"}, func(int) operand { return text }, nil)
		}
		return
	}
	if !f.mayBeMapped(pointer) {
		return
	}
	site, address := f.here(f.nameOf(pointer.value), flagIf(e.hook == "host_end", abi.CheckHeap)), "ptr "+pointer.value
	switch e.hook {
	case "host_lend":
		f.hook(e.hook, site, address)
	case "host_send":
		peer := "0"
		if len(e.size) > 2 {
			peer = f.long(value(e.size[2]))
		}
		f.hook(e.hook, site, address, "i64 "+f.long(value(e.size[0])), "i64 "+f.long(value(e.size[1])), "i64 "+peer)
	case "host_begin":
		f.hook(e.hook, address, "i64 "+f.product(e.size, value))
	default:
		f.hook(e.hook, site, address, "i64 "+f.product(e.size, value))
	}
}

func flagIf(set bool, flag int64) int64 {
	if set {
		return flag
	}
	return 0
}

// product multiplies values. A negative one, such as the result of a failed read, counts as 0.
func (f *function) product(indexes []int, value func(int) operand) string {
	if len(indexes) == 0 {
		return "-1"
	}
	total := "1"
	for _, index := range indexes {
		factor := f.long(value(index))
		factor = f.compute("select i1 %s, i64 0, i64 %s", f.compute("icmp slt i64 %s, 0", factor), factor)
		total = f.compute("mul i64 %s, %s", total, factor)
	}
	return total
}
