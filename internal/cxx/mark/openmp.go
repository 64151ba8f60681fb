package mark

import (
	"slices"

	"accgo/internal/directive"
	"accgo/internal/syntax"
	"accgo/internal/token"
	"accgo/lower/pragma"
)

// Portable code puts a directive of each kind on one loop. Clang would take that loop apart for OpenMP, so in a compute
// construct OpenMP's directive is dropped, and its private variables go to OpenACC's:
//
//	#pragma acc parallel loop             =>      #pragma acc parallel loop private(t)
//	#pragma omp parallel for private(t)

// adoptOpenMP takes over the OpenMP directive on a site's loop, if it has one.
func (f *finder) adoptOpenMP(site *Site) {
	others := f.openMP.Before(site.Statement.Start)
	if !site.Kind.IsLoop() || len(others) == 0 {
		return
	}
	other := others[0]
	mayCopyIn := site.Kind.IsCompute() && site.Kind.Construct() != directive.Kernels
	// The host runs an orphaned loop as it is written, with its threads.
	isOrphaned := !site.Kind.IsCompute() && !site.InCompute()
	site.IsOpenMPLoop = isOrphaned || len(others) > 1 || !f.openMP.CanFollow(other) ||
		!mayCopyIn && len(other.Arguments("firstprivate")) > 0
	if !site.IsOpenMPLoop {
		site.dropsOpenMP = true
		f.adoptCopies(site, other, directive.PrivateClause)
		f.adoptCopies(site, other, directive.FirstprivateClause)
	}
}

// adoptCopies names each variable by its first use in the loop.
func (f *finder) adoptCopies(site *Site, other pragma.OpenMP, name directive.ClauseName) {
	clause := &directive.Clause{Name: name, At: site.At}
	for _, word := range other.Arguments(string(name)) {
		use := site.Statement.Start
		for use < site.Statement.End && (!f.file.Is(use, word) || f.file.Is(use-1, ".", "->", "::")) {
			use++
		}
		if use < site.Statement.End && f.file.Kind(use) == token.Identifier && !hasCopy(site, word) {
			spelling := token.Range{Start: use, End: use + 1}
			clause.Variables = append(clause.Variables, directive.Variable{Range: spelling, Text: word, Name: spelling})
		}
	}
	if len(clause.Variables) > 0 {
		// Any later clauses would be those of a device_type.
		site.Clauses = slices.Insert(site.Clauses, 0, clause)
	}
}

func hasCopy(site *Site, name string) bool {
	isNamed := func(v directive.Variable) bool { return v.Text == name }
	return slices.ContainsFunc(site.Clauses, func(clause *directive.Clause) bool {
		return slices.Contains(privatizing, clause.Name) && slices.ContainsFunc(clause.Variables, isNamed)
	})
}

func (w *writer) dropOpenMP(site *Site) {
	for _, line := range w.file.Pragmas {
		if line.Before == site.Statement.Start && len(line.Words) > 0 && line.Words[0] == "omp" {
			w.edits = append(w.edits, syntax.Edit{Start: line.Offset, End: line.End})
		}
	}
}
