package abi

import "accgo/internal/ir"

// The names here are the compiler's side of the checker's hooks.h. The structs follow the rules in records.go.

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
	CheckBlock
	CheckLostResult
)

// CheckType is a struct check_type.
type CheckType struct {
	Kind, Size int64
	Element    ir.Value
	FieldCount int64
	Fields     []CheckField
}

// CheckField is a struct check_field.
type CheckField struct {
	Name   ir.Value
	Offset int64
	Type   ir.Value
}

// CheckSite is a struct check_site.
type CheckSite struct {
	File                ir.Value
	Line                int64
	Name, Type, Reducer ir.Value
	Flags               int64
	Function            ir.Value
	LoopLine            int64
	// These start as zero, and are the checker's.
	Tag        int64
	Allocation ir.Value
}

// CheckSweep is a struct check_sweep.
type CheckSweep struct {
	Site, Base, Size    ir.Value
	IsWrite             int64
	First, Second, Last ir.Value
}

// CheckClauses is a struct check_clauses.
type CheckClauses struct {
	IsKnown     int64
	File        ir.Value
	Line, Count int64
	Items       []CheckClause
}

// CheckClause is a struct check_clause.
type CheckClause struct {
	Name, Stem, Clause ir.Value
	Line, IsImplicit   int64
	Type               ir.Value
}
