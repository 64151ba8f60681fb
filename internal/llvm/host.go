package llvm

import (
	"errors"
	"strconv"
	"strings"

	"accgo/internal/abi"
	"accgo/internal/llvm/text"
)

// hostModule is the module that clang made of the host code, with what the printer needs to know of it.
type hostModule struct {
	*text.Module
	functions map[string]*text.Function
	// references gives the address of each host symbol, by its index among the globals of our module.
	references map[int]string
	// attributes is what the command line gives a function.
	attributes text.Attributes
	// unit is the name of the compile unit's node, or empty without debug information.
	unit string
}

// readHost also removes from the module what only served to tell the printer these facts.
func readHost(source string) (*hostModule, error) {
	module, err := text.Parse(source)
	if err != nil {
		return nil, err
	}
	h := &hostModule{Module: module, functions: map[string]*text.Function{}, references: map[int]string{}}
	for _, function := range module.Functions {
		h.functions[function.Name] = function
	}
	for _, global := range module.Globals {
		if index, isReference := referenceIndex(global.Name); isReference {
			h.references[index] = global.Value
			module.Replace(global.Span, "")
		}
	}
	probe := h.functions[abi.ProbeFunction]
	if probe == nil || !probe.IsDefinition {
		return nil, errors.New("clang's IR lacks " + abi.ProbeFunction)
	}
	// The probe is external so that clang emits it. Once it is internal, LLVM drops it.
	module.Replace(probe.Prefix, "define internal void ")
	h.attributes = module.AttributeGroups[probe.AttributeGroup]
	if unit := module.Node("!llvm.dbg.cu").At(0); module.Node(unit).Get("emissionKind") != "NoDebug" {
		h.unit = unit
	}
	return h, nil
}

// referenceIndex returns the number in the name of a reference. Clang puts the name of the function before that of
// a static variable, and may add a suffix such as ".1".
func referenceIndex(name string) (index int, isReference bool) {
	_, rest, _ := strings.Cut(name, abi.ReferencePrefix)
	number, _, _ := strings.Cut(rest, ".")
	if number == "" {
		return 0, false
	}
	index, err := strconv.Atoi(number)
	return index, err == nil
}

// functionAttributes returns the attributes of our functions. Without -O the host's are not optimised, but regions
// may be.
func (h *hostModule) functionAttributes(optimize bool) text.Attributes {
	if optimize && h.attributes.Has("optnone") {
		return h.attributes.Without("noinline", "optnone")
	}
	return h.attributes
}

// removeDeclaration makes way for our definition of a function that the host code calls.
func (h *hostModule) removeDeclaration(name string) {
	if function := h.functions[name]; function != nil && !function.IsDefinition {
		h.Replace(function.Span, "")
	}
}
