package alias

import (
	"regexp"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// Reference is one read or write of memory.
type Reference struct {
	// Address is nil for a call of unknown code, which may touch whatever a pointer or a global's name leads to.
	Address ir.Value
	// Size is in bytes, or 0 if it is not known.
	Size   int64
	Writes bool
	// Class is the alias class of the access's type. It is empty for one that may touch any type.
	Class string
	// Origin stands in for the root of Address, once outlining has hidden that.
	Origin *ir.DevicePointer

	// member is the member of a struct that the access names, if any.
	member member
	// isDisplaced says that the access lies at an unknown distance from Address.
	isDisplaced bool
}

// member identifies a member of all structs of one type.
type member struct {
	record *ir.Record
	index  int
}

// Scalar describes a load or a store.
func Scalar(address ir.Value, access ir.Access, writes bool) Reference {
	t := address.Type().Elem
	r := Reference{Address: address, Size: t.Size(), Writes: writes, Origin: access.Origin}
	if !access.MayAlias && !t.Is(ir.MayAlias) {
		r.Class = t.AliasClass()
	}
	if named := memberAt(address); r.Class != "" && named.record != nil && !named.record.IsUnion {
		r.member = named
	}
	return r
}

// memberAt returns the member that an address is the whole of. Its record is nil if there is none.
func memberAt(address ir.Value) member {
	if field, ok := address.(*ir.GetMember); ok {
		return member{field.Base.Type().Elem.Record, field.Index}
	}
	return member{}
}

// Loaded describes a load.
func Loaded(load *ir.Load) Reference { return Scalar(load.Address, load.Access, false) }

// Bytes describes an access that may touch any type. size need not be a constant, and may be nil.
func Bytes(address, size ir.Value, writes bool) Reference {
	bytes, _ := ir.AsInt(size)
	return Reference{Address: address, Size: bytes, Writes: writes}
}

// Of returns what an op itself touches, leaving out its regions and the routine that it calls.
func Of(o ir.Op) []Reference {
	switch o := o.(type) {
	case *ir.Load:
		return []Reference{Loaded(o)}
	case *ir.Store:
		return []Reference{Scalar(o.Address, o.Access, true)}
	case *ir.AtomicUpdate:
		access := ir.Access{MayAlias: o.MayAlias}
		return []Reference{Scalar(o.Address, access, false), Scalar(o.Address, access, true)}
	case *ir.Copy:
		return []Reference{Bytes(o.From, o.Bytes, false), Bytes(o.To, o.Bytes, true)}
	case *ir.Fill:
		return []Reference{Bytes(o.Address, o.Bytes, true)}
	case *ir.Private:
		return ofOriginal(o)
	case *ir.Call:
		return ofCall(o)
	}
	return nil
}

// ofOriginal returns what a recipe does to the variable that it makes copies of.
func ofOriginal(private *ir.Private) []Reference {
	if private.Recipe.Kind == ir.PrivateRecipe {
		return nil
	}
	read := Reference{Address: private.Var}
	switch {
	case len(private.Bounds) == 0:
		read.Size = private.Recipe.Elem.Size()
	case private.Recipe.Elem.Innermost().Kind == ir.PointerKind:
		// The section is behind a pointer that no op has loaded yet.
		read.Address = (&ir.Builder{Region: &ir.Region{}}).Load(ir.Number(ir.PointerTo(ir.Address), 0))
		read.Class = private.Element().Innermost().AliasClass()
	default:
		read.isDisplaced = true
	}
	if private.Recipe.Kind != ir.ReductionRecipe {
		return []Reference{read}
	}
	written := read
	written.Writes = true
	return []Reference{read, written}
}

// withResultArguments is the functions of the C library that return further results through pointers.
var withResultArguments = regexp.MustCompile(`^(frexp|modf|sincos)[fl]?$`)

// StoresResults reports whether all that a call does with each pointer is to store one value through it.
func StoresResults(call *ir.Call) bool {
	return withResultArguments.MatchString(flow.LibraryName(call))
}

func ofCall(call *ir.Call) (references []Reference) {
	if flow.RoutineOf(call) != nil || flow.IsPureCall(call) {
		return nil
	}
	if !flow.TouchesOnlyArguments(call) {
		return ofUnknownCode()
	}
	for _, argument := range call.Args {
		if !argument.Type().IsDataPointer() {
			continue
		}
		target := argument.Type().Elem
		r := Reference{Address: argument, Writes: !target.Is(ir.Const)}
		if StoresResults(call) && target.IsScalar() {
			r.Size = target.Size()
		}
		references = append(references, r)
	}
	return references
}

func ofUnknownCode() []Reference { return []Reference{{}, {Writes: true}} }
