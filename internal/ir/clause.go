package ir

import "slices"

// Clause is a data clause.
type Clause uint8

const (
	NoClause Clause = iota
	CopyClause
	CopyIn
	CopyOut
	Create
	NoCreate
	Present
	DevicePtr
	Attach
	Detach
	Delete
	UpdateDevice
	UpdateHost
	DeviceResident
	Link
	// ReductionCopy is the copy that a reduction implies.
	ReductionCopy
	// Snapshot is the device's copy of a firstprivate variable, from which the gangs' copies are filled.
	Snapshot
)

// clauseRow has a clause's name in the specification and in MLIR, and the names of its ops there.
type clauseRow struct{ name, dialectName, entry, exit string }

var clauseTable = []clauseRow{
	NoClause:       {},
	CopyClause:     {"copy", "copy", "copyin", "copyout"},
	CopyIn:         {"copyin", "copyin", "copyin", "delete"},
	CopyOut:        {"copyout", "copyout", "create", "copyout"},
	Create:         {"create", "create", "create", "delete"},
	NoCreate:       {"no_create", "no_create", "nocreate", "delete"},
	Present:        {"present", "present", "present", "delete"},
	DevicePtr:      {"deviceptr", "deviceptr", "deviceptr", ""},
	Attach:         {"attach", "attach", "attach", "detach"},
	Detach:         {"detach", "detach", "getdeviceptr", "detach"},
	Delete:         {"delete", "delete", "getdeviceptr", "delete"},
	UpdateDevice:   {"device", "update_device", "update_device", ""},
	UpdateHost:     {"host", "update_host", "getdeviceptr", "update_host"},
	DeviceResident: {"device_resident", "declare_device_resident", "declare_device_resident", "delete"},
	Link:           {"link", "declare_link", "declare_link", ""},
	ReductionCopy:  {"reduction", "reduction", "copyin", "copyout"},
	Snapshot:       {"firstprivate", "firstprivate", "firstprivate_map", ""},
}

// String returns the clause's name in the specification.
func (c Clause) String() string { return clauseTable[c].name }

// HasExit reports whether the clause does something at the end of its construct.
func (c Clause) HasExit() bool { return clauseTable[c].exit != "" }

// Modifiers is a set of a data clause's modifiers.
type Modifiers uint16

const (
	Always Modifiers = 1 << iota
	AlwaysIn
	AlwaysOut
	Zero
	ReadOnly
	Capture
	// The rest are given only by passes.

	// Inferred says that the section was worked out from subscripts.
	Inferred
	// UnlessPresent makes the snapshot of a scalar give way to the scalar's copy on the device, if it has one.
	UnlessPresent
	// Dereferenced says that such a scalar is a pointer which the construct follows.
	Dereferenced
	// Uncertain says that an implicit section may reach past its object, since the region need not use all of it.
	Uncertain
	// MayChange says that the construct may write the pointer that is implicitly attached.
	MayChange
	// Receives makes an implicit attach say only that the construct may copy attached pointers into the data there.
	// With Uncertain, they need not be aligned.
	Receives
	// Descriptor says that the pointer to attach is the first member of a Fortran descriptor, whose bounds go with it.
	Descriptor
	// Object says that the data is all that a pointer with PointsToOne leads to. It may be a part of a larger object.
	Object

	ownModifiers = Inferred | UnlessPresent | Dereferenced | Uncertain | MayChange | Receives | Descriptor | Object
)

var modifierNames = []string{
	"always", "alwaysin", "alwaysout", "zero", "readonly", "capture",
	"inferred", "unless_present", "dereferenced", "uncertain", "may_change", "receives", "descriptor", "object",
}

// ModifiersNamed returns the set of some modifiers.
func ModifiersNamed(names ...string) (set Modifiers) {
	for _, name := range names {
		set |= 1 << slices.Index(modifierNames, name)
	}
	return set
}

// Has reports whether the set has a modifier.
func (m Modifiers) Has(modifier Modifiers) bool { return m&modifier != 0 }

func (m Modifiers) names() (names []string) {
	for i, name := range modifierNames {
		if m.Has(1 << i) {
			names = append(names, name)
		}
	}
	return names
}
