package llvm

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"accgo/internal/abi"
)

// hostModule is what the printer needs from the IR text that clang made of the host C.
type hostModule struct {
	// lines is the text, less what only served to tell the printer these facts.
	lines []string
	// symbols gives the line of each function's declaration or definition, by its printed name.
	symbols map[string]int
	// references gives the operand for each host symbol, by its index among the module's globals.
	references map[int]string
	// attributes is what the command line gives a function.
	attributes    string
	nextAttribute int
	nextMetadata  int
	// unit is the compile unit's node, or empty without debug information.
	unit string
	// nodes has the text of compile units and files.
	nodes map[string]string
}

var (
	functionLine  = regexp.MustCompile(`^(?:declare|define) [^@]*(@"[^"]*"|@[^(]*)\(`)
	referenceLine = regexp.MustCompile(`^@\S*` + abi.ReferencePrefix + `(\d+)\S* = .*?constant ptr (.*?), (?:align|section|no_sanitize)`)
	attributeUse  = regexp.MustCompile(`\) [^#]*#(\d+)`)
)

func readHost(text string) (*hostModule, error) {
	h := &hostModule{symbols: map[string]int{}, references: map[int]string{}, nodes: map[string]string{}}
	probeGroup := ""
	for line := range strings.Lines(text) {
		switch name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " = "); {
		case strings.HasPrefix(line, "de"):
			symbol := functionLine.FindStringSubmatch(line)[1]
			h.symbols[symbol] = len(h.lines)
			if symbol == "@"+abi.ProbeFunction {
				probeGroup = attributeUse.FindStringSubmatch(line)[1]
				line = "define internal void " + line[strings.Index(line, symbol):]
			}
		case line[0] == '@' && strings.Contains(name, abi.ReferencePrefix):
			match := referenceLine.FindStringSubmatch(line)
			index, _ := strconv.Atoi(match[1])
			h.references[index] = match[2]
			continue
		case strings.HasPrefix(line, "attributes #"):
			group := strings.TrimPrefix(name, "attributes #")
			number, _ := strconv.Atoi(group)
			if h.nextAttribute = max(h.nextAttribute, number+1); group == probeGroup {
				h.attributes = strings.Trim(value, "{ }")
			}
		case name == "!llvm.dbg.cu":
			h.unit = strings.TrimSuffix(strings.TrimPrefix(value, "!{"), "}")
		case line[0] == '!':
			number, _ := strconv.Atoi(name[1:])
			h.nextMetadata = max(h.nextMetadata, number+1)
			if strings.HasPrefix(value, "!DIFile(") || name == h.unit {
				h.nodes[name] = value
			}
		}
		h.lines = append(h.lines, line)
	}
	if probeGroup == "" {
		return nil, errors.New("clang's IR lacks " + abi.ProbeFunction)
	}
	return h, nil
}

// functionAttributes returns the attributes of our functions. Without -O the host's are not optimised, but regions may be.
func (h *hostModule) functionAttributes(optimize bool) string {
	if optimize && strings.Contains(h.attributes, "optnone") {
		return strings.NewReplacer("noinline ", "", "optnone ", "").Replace(h.attributes)
	}
	return h.attributes
}
