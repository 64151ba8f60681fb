// Package hook lists the entry points of the checker that compiled code calls. hooks.def says what each does.
package hook

import (
	"accgo/internal/abi/rt"
	"accgo/internal/ir"
)

var address, long = ir.Address, ir.Long

// These are called by regions and directives.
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
	Dimension         = rt.New("check_dimension", ir.Void, address, address, long, long, long)
)

// These are called by host code.
var (
	HostRead   = rt.New("check_host_read", ir.Void, address, address, long)
	HostWrite  = rt.New("check_host_write", ir.Void, address, address, long)
	HostBegin  = rt.New("check_host_begin", ir.Void, address, long)
	HostEnd    = rt.New("check_host_end", ir.Void, address, address, long)
	HostCall   = rt.New("check_host_call", ir.Void, address)
	HostLend   = rt.New("check_host_lend", ir.Void, address, address)
	HostSend   = rt.New("check_host_send", ir.Void, address, address, long, long, long)
	HostExit   = rt.New("check_host_exit", ir.Void)
	HostPush   = rt.New("check_host_push", long, address)
	HostPop    = rt.New("check_host_pop", ir.Void, long)
	HostGlobal = rt.New("check_host_global", ir.Void, address, long)
)
