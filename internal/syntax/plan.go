package syntax

import "accgo/internal/token"

// Plan says how the host C differs from the preprocessed text. Lowering and the passes fill it in.
type Plan struct {
	// Calls has the call that stands for each site that does something on the host.
	Calls map[*Site]*HostCall
	// After is C text to insert after tokens.
	After map[token.Pos][]string
	// Addressed is the declarations of variables whose address is taken, which cannot be register.
	Addressed []*Declaration
	// Epilogue is C definitions for the end of the file.
	Epilogue []string
	// References is declarations that make clang emit and name the symbols which the IR uses.
	References []string
}

// HostCall is a call of a function of the IR. Its arguments are addresses, and it returns a pointer.
type HostCall struct {
	Function  string
	Arguments []string
	// Once says that the site is a declare of static variables.
	Once bool
	// Substitutes is the variables of host_data.
	Substitutes []Substitute
}

// Substitute is a variable that means its device copy within a host_data construct.
type Substitute struct {
	// Spelling is its name, or the path to it if it is a member or an element.
	Spelling  token.Range
	IsPointer bool
	// Slot is the name of the void pointer that the call fills in.
	Slot string
}
