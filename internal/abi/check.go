package abi

import "accgo/internal/ir"

// The names here are the compiler's side of runtime/check/hooks.h and hooks.def.

// CheckPrefix starts the symbol of each hook.
const CheckPrefix = "accgo1_check_"

// Kinds of a check_type.
const (
	CheckScalar = iota
	CheckArray
	CheckRecord
	CheckPointer
)

// Flags of a check_site.
const (
	CheckAtomic = 1 << iota
	CheckAggregate
	CheckBits
	CheckGangOnly
	CheckGangLoop
	CheckGangs
	CheckTemporary
	CheckReduction
	CheckHeap
	CheckOneLoop
	CheckCapture
)

var hooks = map[string]*ir.Type{
	"read":               ir.FunctionOf(address, address, address, address, long),
	"write":              ir.FunctionOf(address, address, address, address, long),
	"sweep":              ir.FunctionOf(long, address, long, long),
	"enter":              ir.FunctionOf(long),
	"begin_loop":         ir.FunctionOf(long, address),
	"begin_iteration":    ir.FunctionOf(ir.Void),
	"leave":              ir.FunctionOf(ir.Void, long),
	"local":              ir.FunctionOf(ir.Void, address, address, address, long, long),
	"heap":               ir.FunctionOf(ir.Void, address, address, long),
	"implicit_reduction": ir.FunctionOf(ir.Void, address),
	"clauses":            ir.FunctionOf(ir.Void, address),
	"host_read":          ir.FunctionOf(ir.Void, address, address, long),
	"host_write":         ir.FunctionOf(ir.Void, address, address, long),
}

// Hook returns the module's declaration of one of the checker's hooks, named without its prefix.
func Hook(module *ir.Module, name string) *ir.Function {
	return module.DeclareFunction(CheckPrefix+name, hooks[name])
}
