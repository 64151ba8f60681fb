// Package hook lists the entry points of the checker that regions and directives call. hooks.def says what each does.
package hook

import (
	"accgo/internal/abi/rt"
	"accgo/internal/ir"
)

var address, long = ir.Address, ir.Long

var (
	Read              = rt.New("check_read", address, address, address, address, long)
	Write             = rt.New("check_write", address, address, address, address, long)
	Sweep             = rt.New("check_sweep", long, address, long, long)
	Enter             = rt.New("check_enter", long)
	BeginLoop         = rt.New("check_begin_loop", long, address)
	BeginIteration    = rt.New("check_begin_iteration", ir.Void)
	Leave             = rt.New("check_leave", ir.Void, long)
	Local             = rt.New("check_local", ir.Void, address, address, address, long, long)
	Heap              = rt.New("check_heap", ir.Void, address, address, long)
	ImplicitReduction = rt.New("check_implicit_reduction", ir.Void, address)
	Clauses           = rt.New("check_clauses", ir.Void, address)
	HostRead          = rt.New("check_host_read", ir.Void, address, address, long)
	HostWrite         = rt.New("check_host_write", ir.Void, address, address, long)
)
