package ir

import "fmt"

// describe returns the name and attributes of an op, or nothing for one of the acc dialect.
func describe(o Op) (name, attributes string) {
	name, attributes = describeC(o)
	if name != "" {
		return "cir." + name, attributes + flag(IsStrict(o), "strict")
	}
	name, attributes = describeOwn(o)
	if name != "" {
		return "accgo." + name, attributes
	}
	return "", ""
}

func describeC(o Op) (name, attributes string) {
	switch o := o.(type) {
	case *Alloca:
		name = "alloca"
		if o.Variable != nil {
			attributes = "name = " + Quote(o.Variable.Name)
		}
		attributes += gpuVariableFacts(o)
	case *HostVariable:
		name, attributes = "alloca", "name = "+Quote(o.Variable.Name)+", host"
		if o.Variable.IsStatic {
			name, attributes = "get_global "+symbol(o.Variable.Name), "host"
		}
		attributes += variableFacts(o.Variable)
	case *Host:
		name, attributes = "host", "names = ["+join(o.Names, Quote)+"]"
	case *Describe:
		name, attributes = "describe", "name = "+Quote(o.Variable.Name)
	case *Load:
		name, attributes = "load", o.Access.String()
	case *Store:
		name, attributes = "store", o.Access.String()
	case *Copy:
		name = "copy"
	case *Fill:
		name = "fill"
	case *GetMember:
		name, attributes = "get_member", fmt.Sprintf("index = %d, name = %s", o.Index, Quote(o.Field().Name))
	case *PtrStride:
		name = "ptr_stride"
	case *Cast:
		name, attributes = "cast", flag(o.KeepsBits, "bitcast")
	case *Binary:
		name, attributes = "binop "+OperatorNames[o.Operator], flag(o.NoWrap, "nsw")+flag(o.Reorder, "reassoc")
	case *Compare:
		name = "cmp " + OperatorNames[o.Operator]
	case *Select:
		name = "select"
	case *MakeComplex:
		name = "complex.create"
	case *ComplexPart:
		name = choose(o.Imaginary, "complex.imag", "complex.real")
	case *Intrinsic:
		name, attributes = fmt.Sprintf("intrinsic %q", o.Name), flag(o.Reorder, "reassoc")
	case *Call:
		name = "call"
	case *Site:
		name, attributes = "scope", fmt.Sprintf("site = %d", o.Index)
	default:
		return describeControl(o)
	}
	return name, attributes
}

func describeControl(o Op) (name, attributes string) {
	switch o := o.(type) {
	case *If:
		return choose(o.typ.Kind == VoidKind, "if", "ternary"), ""
	case *For:
		return choose(o.BodyFirst, "do", "for"), forFacts(o)
	case *Switch:
		return "switch", ""
	case *Case:
		if o.Low == nil {
			return "case default", ""
		}
		return fmt.Sprintf("case [%v, %v]", o.Low.Value, o.High.Value), ""
	case *Label:
		return "label " + Quote(o.Target.Name), ""
	case *Goto:
		return "goto " + Quote(o.Target.Name), ""
	case *Break:
		return "break", ""
	case *Continue:
		return "continue", ""
	case *Return:
		return "return", ""
	case *Trap:
		return "trap", ""
	}
	return describeVector(o)
}

// describeOwn names the ops of OpenACC that MLIR's acc dialect has no equivalent of.
func describeOwn(o Op) (name, attributes string) {
	switch o := o.(type) {
	case *DevicePointer:
		facts := flag(o.IsObject, "object") + flag(o.Dereferenced, "dereferenced")
		return "deviceptr_of", "name = " + Quote(o.Name) + facts
	case *Allocate:
		return "allocate", flag(o.Shared, "shared")
	case *Release:
		return "release", flag(o.Shared, "shared")
	case *Gangs:
		return "gangs", flag(o.Joined, "joined")
	case *GangInfo:
		return "gang_info", ""
	case *OnDevice:
		return "on_device", fmt.Sprintf("kinds = %d", o.Kinds)
	case *Binding:
		return "bind", ""
	case *Readable:
		return "readable", ""
	case *Critical:
		return "critical", ""
	case *Grid, *Workspace, *TeamScope, *GridValue, *Barrier, *Exchange:
		return describeGPU(o)
	case *BoundsPart:
		return choose(o.Part == ArrayLength, "get_length", ""), ""
	case *Compute:
		return choose(o.Body == nil, "launch "+o.Construct().String(), ""), list("code", o.Code, functionSymbol)
	case *Data:
		return choose(len(o.DataOperands) == 0 && o.Default == NoDefault, "empty_"+o.Directive.String(), ""), ""
	case *Executable:
		isEmpty := len(o.DataOperands) == 0 && o.Directive != Wait
		return choose(isEmpty, "empty_"+identifier(o.Directive.String()), ""), ""
	}
	return "", ""
}
