package flow

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"accgo/internal/ir"
)

// Scalars is the addresses of the variables that no pointer reaches, so that every access is in sight.
type Scalars map[ir.Value]bool

// ScalarsIn finds the scalars of a compute construct or routine.
func ScalarsIn(region *ir.Region) Scalars {
	scalars, uses := Scalars{}, UsesIn(region)
	for address := range uses {
		switch o := address.(type) {
		case *ir.Alloca, *ir.Private:
			scalars[o] = uses.IsPlainScalar(o)
		case *ir.DevicePointer:
			entry, _ := o.Entry.(*ir.DataEntry)
			scalars[o] = o.IsObject && o.Variable != nil && (entry == nil || entry.Clause != "no_create") &&
				uses.IsPlainScalar(o) && !MayReach(region, o.Variable, uses.Through(o).Writes)
		}
	}
	return scalars
}

// MayReach reports whether a region may write a scalar of the host's other than by its name, or also
// read it. A subscripted pointer is taken to point at an array.
func MayReach(region *ir.Region, variable *ir.Variable, orRead bool) bool {
	return variable.IsAliased && !variable.Type.Is(ir.Const) && (&reach{variable, orRead, map[*ir.Function]bool{}}).within(region)
}

type reach struct {
	variable *ir.Variable
	orRead   bool
	visited  map[*ir.Function]bool
}

func (r *reach) within(region *ir.Region) bool {
	return region.Contains(func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.Load:
			return r.orRead && r.through(o.Address)
		case *ir.Store:
			return r.through(o.Address)
		case *ir.AtomicUpdate:
			return r.through(o.Address)
		case *ir.Fill:
			return r.through(o.Address)
		case *ir.Copy:
			return r.through(o.To) || r.orRead && r.through(o.From)
		case *ir.Call:
			callee, _ := o.Callee.(*ir.Function)
			if callee == nil || callee.Body == nil {
				return !IsPureCall(o)
			}
			visited := r.visited[callee]
			r.visited[callee] = true
			return !visited && r.within(callee.Body)
		}
		return false
	})
}

func (r *reach) through(address ir.Value) bool {
	class := address.Type().Elem.AliasClass()
	for ; Base(address) != nil; address = Base(address) {
		stride, isStride := address.(*ir.PtrStride)
		if _, isMember := address.(*ir.GetMember); isMember || isStride && !ir.IsConstant(stride.Index) {
			return false
		}
	}
	if global, ok := address.(*ir.Global); ok {
		return global.Host != nil && global.Host.Variable == r.variable
	}
	return !IsObject(address) && (class == "" || class == r.variable.Type.AliasClass())
}

// IsObject reports whether a root is a whole object, which no other such root overlaps.
func IsObject(root ir.Value) bool {
	switch o := root.(type) {
	case *ir.Alloca, *ir.Private, *ir.Global, *ir.HostVariable:
		return true
	case *ir.DevicePointer:
		return o.IsObject
	}
	return false
}

// pureLibrary is the functions of the C library, beyond those with ops, that touch no memory but errno.
var pureLibrary = regexp.MustCompile(`^(ldexp|scalbl?n|l?lround|l?lrint|ilogb|[jy][01n])[fl]?$`)

// IsPureCall reports whether a call of a function that the IR does not define depends on its arguments alone.
func IsPureCall(call *ir.Call) bool {
	switch callee := call.Callee.(type) {
	case *ir.Function:
		return callee.IsPure
	case *ir.Global:
		return pureLibrary.MatchString(strings.TrimPrefix(callee.Host.Expression, "&"))
	}
	return false
}

// Touched returns the scalars that a region reads, in order, and those that it writes.
func (s Scalars) Touched(region *ir.Region) (read, written []ir.Value) {
	seen := [2]map[ir.Value]bool{{}, {}}
	note := func(list *[]ir.Value, seen map[ir.Value]bool, address ir.Value) {
		if s[address] && !seen[address] {
			seen[address], *list = true, append(*list, address)
		}
	}
	region.Walk(func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.Load:
			note(&read, seen[0], o.Address)
		case *ir.Store:
			note(&written, seen[1], o.Address)
		}
		for _, private := range PrivatesOf(o) {
			if note(&written, seen[1], private); private.Recipe.Kind == ir.ReductionRecipe && len(private.Bounds) == 0 {
				note(&written, seen[1], private.Var)
			}
		}
		return true
	})
	return read, written
}

// Forward replaces each load of a scalar with the value that it is known to hold. A scalar that a
// loop only reads is loaded before the loop, so whatever a loop does not define is constant in it.
func (s Scalars) Forward(region *ir.Region) {
	replacements := map[ir.Value]ir.Value{}
	s.forward(region, map[ir.Value]ir.Value{}, replacements)
	region.Replace(replacements)
	region.Rewrite((*ir.Builder).Refold)
	region.RemoveUnused()
}

func (s Scalars) forward(region *ir.Region, held, replacements map[ir.Value]ir.Value) {
	if region == nil {
		return
	}
	ops := region.Ops
	region.Ops = nil
	b := &ir.Builder{Region: region}
	for _, o := range ops {
		switch o := o.(type) {
		case *ir.Load:
			if held[o.Address] != nil {
				replacements[o] = held[o.Address]
			} else if s[o.Address] {
				held[o.Address] = o
			}
		case *ir.Store:
			if s[o.Address] {
				held[o.Address] = o.Value
			}
		case *ir.Label, *ir.Case:
			clear(held)
		default:
			if b.At = o.Pos(); o.Regions() != nil {
				s.forwardInto(b, o, held, replacements)
			}
		}
		b.Append(o)
	}
}

func (s Scalars) forwardInto(b *ir.Builder, o ir.Op, held, replacements map[ir.Value]ir.Value) {
	read, written := s.Touched(Alone(o))
	forget := func() {
		for _, address := range written {
			delete(held, address)
		}
	}
	defer forget()
	_, isChoice := o.(*ir.If)
	switch {
	case HasEntry(Alone(o)):
		clear(held)
	case !isChoice:
		forget()
		inside := Alone(o).Defined()
		for _, address := range read {
			if held[address] == nil && !inside[address] && !slices.Contains(written, address) {
				held[address] = b.Load(address)
			}
		}
	}
	for _, inner := range o.Regions() {
		s.forward(inner, maps.Clone(held), replacements)
	}
}
