package ir

import (
	"fmt"
	"strings"
)

// The facts that one pass leaves for another print as attributes. Each function here returns a list of them, with
// a comma before each.

// number returns an attribute, unless its value is 0.
func number(name string, n int64) string { return flag(n != 0, fmt.Sprintf("%s = %d", name, n)) }

// list returns an attribute, unless it has no items.
func list[T any](name string, items []T, text func(T) string) string {
	return flag(len(items) > 0, name+" = ["+join(items, text)+"]")
}

func functionSymbol(f *Function) string { return symbol(f.Name) }

func variableName(v *Variable) string { return Quote(v.Name) }

func (a Access) String() string {
	text := flag(a.Volatile, "volatile") + flag(a.Ordering != NotAtomic, "atomic") + flag(a.MayAlias, "may_alias") +
		flag(a.Independent, "independent") + flag(a.ReadOnly, "readonly") + flag(a.Streams, "streams") +
		flag(a.InSharedMemory, "shared") + flag(a.AnyWins, "any_wins") + number("align", a.Align)
	text += flag(a.Through != "", "through = "+Quote(a.Through))
	if a.Origin != nil {
		text += ", origin = " + Quote(a.Origin.Name)
	}
	return text
}

func variableFacts(v *Variable) string {
	return flag(v.Escapes, "escapes") + flag(v.IsInDataClause, "in_data_clause") +
		flag(v.Declared != NoClause, "declared = "+Quote(v.Declared.String()))
}

func functionFacts(f *Function) string {
	text := flag(f.IsRegion, "region") + number("devices", int64(f.Devices)) +
		flag(f.Extension != NoExtension, "extension = "+Quote(f.Extension.String())) +
		list("wider", f.Wider, functionSymbol) + number("vector_bytes", f.VectorBytes)
	text += gpuRoutineFacts(f)
	if f.TargetOf != nil {
		text += ", target_of = " + Quote(f.TargetOf.Host.Name)
	}
	if k := f.Kernel; k != nil {
		text += ", kernel" + flag(k.GangIsThread, "gang_is_thread") + flag(k.Synchronizes, "synchronizes") +
			flag(k.Reduces, "reduces") +
			number("block_bytes", k.BlockSharedBytes) + number("warp_bytes", k.WarpSharedBytes)
	}
	return text
}

func computeFacts(o *Compute) string {
	return list("ordered_results", o.OrderedResults, variableName) + list("results", o.Results, variableName) +
		flag(o.AsksForPlaces, "asks_for_places")
}

func forFacts(o *For) string {
	return flag(o.Independent, "independent") + flag(o.AsWritten, "as_written") + flag(o.Scalar, "scalar") +
		number("unroll", int64(o.Copies))
}

func (p *printer) loopFacts(o *Loop) string {
	copied := func(c PrivateCopy) string { return Quote(c.Name + " in " + p.names[c.Storage]) }
	text := flag(o.IsAsserted, "asserted = "+Quote(o.AssertedLevel.String())) +
		flag(o.GangIsImplied, "gang_is_implied") + flag(o.NeedsProof, "needs_proof") +
		flag(o.IsProved, "proved") + flag(o.IsQuiet, "quiet") + flag(o.IsLone, "lone") +
		flag(o.SharesGangMemory, "shares_gang_memory") +
		number("absorbed", int64(len(o.Absorbed))) + list("copies", o.Copies, copied)
	text += p.gpuLoopFacts(o)
	if o.Lanes != nil {
		text += ", lanes = {" + strings.Join(o.Lanes.Attributes(), ", ") + "}"
	}
	return text
}
