package raise

import (
	"slices"
	"strings"

	"accgo/internal/ir"
	"accgo/internal/llvm/text"
)

// In device code, an OpenMP construct has a team of one thread. Clang has made its copies already, so all that is left
// is to answer the calls of OpenMP's runtime as that would.

const openMPPrefix = "__kmpc_"

// idleInTeamOfOne has the functions that one thread has no need of.
var idleInTeamOfOne = []string{
	"push_num_threads", "push_proc_bind", "serialized_parallel", "end_serialized_parallel", "for_static_fini",
	"end_reduce", "end_reduce_nowait", "barrier",
}

// openMP takes the name of a function of the runtime without its prefix.
func (f *frame) openMP(name string, in *text.Instruction) ir.Value {
	switch {
	case slices.Contains(idleInTeamOfOne, name):
	case name == "global_thread_num":
		return ir.Number(ir.Int, 0)
	case name == "reduce" || name == "reduce_nowait":
		// This has the caller combine its copies, with no lock.
		return ir.Number(ir.Int, 1)
	case strings.HasPrefix(name, "for_static_init_"):
		f.takeAllIterations(in.Operands[3:])
	case name == "fork_call":
		thread := f.locals.Temporary(ir.Int)
		f.Store(ir.Number(ir.Int, 0), thread)
		args := append([]ir.Value{thread, thread}, f.scalars(in.Operands[3:])...)
		f.callFunction(f.Function(text.GlobalName(in.Operands[2].Value)), callSite{args: args})
	default:
		f.unsupported("this OpenMP construct")
	}
	return nil
}

// takeAllIterations is given the addresses of the flag for the last iteration, the two bounds and the distance to the
// next chunk. The bounds are those of the whole loop already.
func (f *frame) takeAllIterations(operands []text.Operand) {
	addresses := f.scalars(operands[:4])
	isLast, lower, upper, distance := addresses[0], addresses[1], addresses[2], addresses[3]
	f.store(ir.Number(ir.Int, 1), isLast, ir.Access{})
	gap := f.binary(ir.Sub, either, false, f.Load(upper), f.Load(lower))
	f.store(f.Binary(ir.Add, gap, ir.Number(gap.Type(), 1)), distance, ir.Access{})
}

// isOpenMPRegion reports whether a symbol is one that clang has made of the statement of a parallel construct.
func isOpenMPRegion(symbol string) bool { return strings.Contains(symbol, ".omp_outlined") }
