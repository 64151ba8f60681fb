package hostcheck

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// place is a line of the source. It has no file in a function that has no debug information.
type place struct {
	file string
	line int
}

// module is what the rest of a module's text says about the instructions in it.
type module struct {
	nodes map[string]string
	// files has the names of the sources as they were spelled.
	files map[string]bool
	// strings gives the quoted text of each constant string.
	strings map[string]string
	// hasLines has each function that the module defines, and whether it has debug information.
	hasLines  map[string]bool
	resolvers map[string]bool
}

var (
	definitionName = regexp.MustCompile(`^[^@]*@("[^"]*"|[^(]*)\(`)
	constantString = regexp.MustCompile(` constant \[\d+ x i8\] c"([^"]*)"`)
	resolverName   = regexp.MustCompile(` ifunc .*, ptr @("[^"]*"|[^\s,]*)`)
	debugLocation  = regexp.MustCompile(`, !dbg (!\d+)`)
	nodeLine       = regexp.MustCompile(`^(?:distinct )?!DILocation\(line: (\d+),.*? scope: (!\d+)`)
	nodeFile       = regexp.MustCompile(` file: (!\d+)`)
	fileNames      = regexp.MustCompile(`filename: "([^"]*)", directory: "([^"]*)"`)
)

func definedName(definition string) string { return definitionName.FindStringSubmatch(definition)[1] }

func readModule(lines, files []string) *module {
	m := &module{nodes: map[string]string{}, files: map[string]bool{}, strings: map[string]string{}, hasLines: map[string]bool{}, resolvers: map[string]bool{}}
	for _, file := range files {
		m.files[file] = true
	}
	for _, line := range lines {
		switch name, value, _ := strings.Cut(line, " = "); {
		case line[0] == '!':
			m.nodes[name] = value
		case strings.HasPrefix(line, "define ") && !isLibraryWrapper(line):
			m.hasLines[definedName(line)] = strings.Contains(line, " !dbg !")
		case line[0] == '@':
			if match := constantString.FindStringSubmatch(line); match != nil {
				m.strings[name] = match[1]
			} else if match := resolverName.FindStringSubmatch(line); match != nil {
				m.resolvers[match[1]] = true
			}
		}
	}
	return m
}

func (m *module) placeOf(instruction string) place {
	node := debugLocation.FindStringSubmatch(instruction)
	if node == nil {
		return place{}
	}
	return m.locate(node[1])
}

// locate returns the place that a metadata node stands for.
func (m *module) locate(node string) place {
	location := nodeLine.FindStringSubmatch(m.nodes[node])
	if location == nil {
		return place{}
	}
	file := nodeFile.FindStringSubmatch(m.nodes[location[2]])
	if file == nil {
		return place{}
	}
	names := fileNames.FindStringSubmatch(m.nodes[file[1]])
	line, _ := strconv.Atoi(location[1])
	// Clang takes the working folder off an absolute name, and "./" off a relative one.
	for _, name := range []string{names[1], path.Join(names[2], names[1]), "./" + names[1]} {
		if m.files[name] {
			return place{name, line}
		}
	}
	return place{names[1], line}
}

// split cuts text at each separator that is outside brackets and quotes.
func split(text string, separator byte) (parts []string) {
	depth, start, isQuoted := 0, 0, false
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"':
			isQuoted = !isQuoted
		case isQuoted:
		case c == '(' || c == '[' || c == '{' || c == '<':
			depth++
		case c == ')' || c == ']' || c == '}' || c == '>':
			depth--
		case c == separator && depth == 0:
			parts, start = append(parts, strings.TrimSpace(text[start:i])), i+1
		}
	}
	return append(parts, strings.TrimSpace(text[start:]))
}

// operand is a typed value. The type of a pointer outside the ordinary address space is not "ptr".
type operand struct {
	typ, value string
	// byValue is the type of the struct that an argument is a copy of.
	byValue string
}

var (
	constantOperators = []string{"getelementptr", "inttoptr", "ptrtoint", "bitcast", "addrspacecast", "add", "sub", "trunc"}
	orderings         = []string{"unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"}
)

// readOperand takes a type, any attributes, a value, and any atomic ordering.
func readOperand(words []string) operand {
	words = slices.DeleteFunc(words, func(word string) bool {
		return slices.Contains(orderings, word) || strings.HasPrefix(word, "syncscope(")
	})
	o := operand{typ: words[0], value: words[len(words)-1]}
	for i, word := range words {
		if inner, ok := strings.CutPrefix(word, "byval("); ok {
			o.byValue = strings.TrimSuffix(inner, ")")
		} else if strings.HasPrefix(word, "addrspace(") {
			o.typ += " " + word
		} else if slices.Contains(constantOperators, word) {
			o.value = strings.Join(words[i:], " ")
			break
		}
	}
	return o
}

// instruction is one line of a function.
type instruction struct {
	text, result, opcode string
	// parts is what follows the opcode and its modifiers, cut at commas and then at spaces.
	parts [][]string
}

var modifiers = []string{"atomic", "volatile", "weak", "inbounds", "nuw", "nusw"}

func readInstruction(line string) instruction {
	in := instruction{text: line}
	if !strings.HasPrefix(line, "  ") {
		return in
	}
	for _, part := range split(line, ',') {
		in.parts = append(in.parts, split(part, ' '))
	}
	words := in.parts[0]
	if len(words) > 2 && words[1] == "=" {
		in.result, words = words[0], words[2:]
	}
	if len(words) > 1 && strings.HasSuffix(words[0], "tail") {
		words = words[1:]
	}
	in.opcode, words = words[0], words[1:]
	for len(words) > 0 && slices.Contains(modifiers, words[0]) {
		words = words[1:]
	}
	in.parts[0] = words
	return in
}

func (in instruction) operand(index int) operand { return readOperand(slices.Clone(in.parts[index])) }

// call returns the callee of a call or invoke, with its sigil, and its arguments. The callee of
// inline assembly is empty.
func (in instruction) call() (callee string, arguments []operand) {
	for _, word := range in.parts[0] {
		open := strings.IndexByte(word, '(')
		if strings.HasPrefix(word[1:], `"`) {
			open = strings.Index(word, `"(`) + 1
		}
		if word[0] != '@' && word[0] != '%' || open <= 0 {
			continue
		}
		for _, argument := range split(word[open+1:len(word)-1], ',') {
			if argument != "" {
				arguments = append(arguments, readOperand(split(argument, ' ')))
			}
		}
		return word[:open], arguments
	}
	return "", nil
}

// sizeOf returns the bytes that an access to a type covers, as a constant.
func sizeOf(typ string) string {
	if bits, err := strconv.Atoi(strings.TrimPrefix(typ, "i")); err == nil {
		return strconv.Itoa((bits + 7) / 8)
	}
	return "ptrtoint (ptr getelementptr (" + typ + ", ptr null, i32 1) to i64)"
}
