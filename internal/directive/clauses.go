package directive

import (
	"cmp"

	"accgo/internal/device"
	"accgo/internal/ir"
)

// ClauseName is the name of a clause in the specification.
type ClauseName string

const (
	AsyncClause          ClauseName = "async"
	AttachClause         ClauseName = "attach"
	AutoClause           ClauseName = "auto"
	BindClause           ClauseName = "bind"
	CacheClause          ClauseName = "cache"
	CaptureClause        ClauseName = "capture"
	CollapseClause       ClauseName = "collapse"
	CopyClause           ClauseName = "copy"
	CopyInClause         ClauseName = "copyin"
	CopyOutClause        ClauseName = "copyout"
	CreateClause         ClauseName = "create"
	DefaultClause        ClauseName = "default"
	DefaultAsyncClause   ClauseName = "default_async"
	DeleteClause         ClauseName = "delete"
	DetachClause         ClauseName = "detach"
	DeviceClause         ClauseName = "device"
	DeviceNumClause      ClauseName = "device_num"
	DeviceResidentClause ClauseName = "device_resident"
	DeviceTypeClause     ClauseName = "device_type"
	DevicePtrClause      ClauseName = "deviceptr"
	FinalizeClause       ClauseName = "finalize"
	FirstprivateClause   ClauseName = "firstprivate"
	GangClause           ClauseName = "gang"
	HostClause           ClauseName = "host"
	IfClause             ClauseName = "if"
	IfPresentClause      ClauseName = "if_present"
	IndependentClause    ClauseName = "independent"
	InitNeededClause     ClauseName = "init_needed"
	LinkClause           ClauseName = "link"
	NoCreateClause       ClauseName = "no_create"
	NoHostClause         ClauseName = "nohost"
	NumGangsClause       ClauseName = "num_gangs"
	NumWorkersClause     ClauseName = "num_workers"
	PresentClause        ClauseName = "present"
	PrivateClause        ClauseName = "private"
	ReadClause           ClauseName = "read"
	ReductionClause      ClauseName = "reduction"
	SelfClause           ClauseName = "self"
	SeqClause            ClauseName = "seq"
	ShapeClause          ClauseName = "shape"
	TileClause           ClauseName = "tile"
	UpdateClause         ClauseName = "update"
	UseDeviceClause      ClauseName = "use_device"
	VectorClause         ClauseName = "vector"
	VectorLengthClause   ClauseName = "vector_length"
	WaitClause           ClauseName = "wait"
	WorkerClause         ClauseName = "worker"
	WriteClause          ClauseName = "write"
)

// Keyword is the word before the colon of an argument, as in gang(static: 4).
type Keyword string

const (
	NoKeyword Keyword = ""
	DevNum    Keyword = "devnum"
	Dim       Keyword = "dim"
	Force     Keyword = "force"
	Length    Keyword = "length"
	Num       Keyword = "num"
	Queues    Keyword = "queues"
	Size      Keyword = "size"
	Static    Keyword = "static"
)

// Form is what a clause has in its parentheses.
type Form int

const (
	Bare Form = iota
	VariableList
	// ReductionList is an operator, a colon and variables.
	ReductionList
	Expressions
	// WaitList is "[devnum: expression :] [queues:] expressions".
	WaitList
	DefaultWord
	DeviceList
	// BindName is a name or a string.
	BindName
)

// Rule is a clause's row in the table.
type Rule struct {
	Form Form
	// IsOptional says that the parentheses may be left out.
	IsOptional bool
	// MaxArguments limits the number of expressions, unless it is 0.
	MaxArguments int
	// Modifiers may come before a list of variables.
	Modifiers []string
	// Keywords may come before an expression. The first is that of an expression with none.
	Keywords []Keyword
	// Asterisk is the keyword of the arguments that may be "*", if any may.
	Asterisk Keyword
	// Data is the data clause that it is, and Level the level of parallelism that it names, if any.
	Data  ir.Clause
	Level ir.Level

	repeats bool
	// perDevice says that the clause may follow device_type.
	perDevice bool
}

// Rule returns the clause's row in the table.
func (name ClauseName) Rule() Rule { return clauseRules[name] }

// ClauseNamed returns the clause that a word names, which may be an old name.
func ClauseNamed(word string) (name ClauseName, isKnown bool) {
	name = cmp.Or(oldClauseNames[word], ClauseName(word))
	_, isKnown = clauseRules[name]
	return name, isKnown
}

func dataList(clause ir.Clause, modifiers ...string) Rule {
	return Rule{Form: VariableList, Data: clause, Modifiers: modifiers, repeats: true}
}

func sizeOfLevel(level ir.Level, keyword Keyword) Rule {
	return Rule{
		Form: Expressions, IsOptional: true, MaxArguments: 1, Keywords: []Keyword{keyword},
		Level: level, perDevice: true,
	}
}

var (
	variables     = Rule{Form: VariableList, repeats: true}
	oneExpression = Rule{Form: Expressions, MaxArguments: 1}
)

var clauseRules = map[ClauseName]Rule{
	AsyncClause:          {Form: Expressions, IsOptional: true, MaxArguments: 1, perDevice: true},
	AttachClause:         dataList(ir.Attach),
	AutoClause:           {perDevice: true},
	BindClause:           {Form: BindName, perDevice: true},
	CacheClause:          {Form: VariableList, Modifiers: []string{"readonly"}, repeats: true},
	CaptureClause:        {},
	CollapseClause:       {Form: Expressions, MaxArguments: 1, Keywords: []Keyword{NoKeyword, Force}, perDevice: true},
	CopyClause:           dataList(ir.CopyClause, "always", "alwaysin", "alwaysout", "capture"),
	CopyInClause:         dataList(ir.CopyIn, "readonly", "always", "alwaysin", "capture"),
	CopyOutClause:        dataList(ir.CopyOut, "zero", "always", "alwaysout", "capture"),
	CreateClause:         dataList(ir.Create, "zero", "capture"),
	DefaultClause:        {Form: DefaultWord},
	DefaultAsyncClause:   oneExpression,
	DeleteClause:         dataList(ir.Delete),
	DetachClause:         dataList(ir.Detach),
	DeviceClause:         dataList(ir.UpdateDevice),
	DeviceNumClause:      oneExpression,
	DeviceResidentClause: dataList(ir.DeviceResident),
	DeviceTypeClause:     {Form: DeviceList, repeats: true, perDevice: true},
	DevicePtrClause:      dataList(ir.DevicePtr),
	FinalizeClause:       {},
	FirstprivateClause:   variables,
	GangClause: {
		Form: Expressions, IsOptional: true, Keywords: []Keyword{Num, Dim, Static}, Asterisk: Static,
		Level: ir.Gang, perDevice: true,
	},
	HostClause:         dataList(ir.UpdateHost),
	IfClause:           oneExpression,
	IfPresentClause:    {},
	IndependentClause:  {perDevice: true},
	InitNeededClause:   variables,
	LinkClause:         dataList(ir.Link),
	NoCreateClause:     dataList(ir.NoCreate),
	NoHostClause:       {},
	NumGangsClause:     {Form: Expressions, MaxArguments: 3, perDevice: true},
	NumWorkersClause:   {Form: Expressions, MaxArguments: 1, perDevice: true},
	PresentClause:      dataList(ir.Present),
	PrivateClause:      variables,
	ReadClause:         {},
	ReductionClause:    {Form: ReductionList, repeats: true},
	SelfClause:         {Form: Expressions, IsOptional: true, MaxArguments: 1},
	SeqClause:          {perDevice: true},
	ShapeClause:        variables,
	TileClause:         {Form: Expressions, Keywords: []Keyword{Size}, Asterisk: Size, perDevice: true},
	UpdateClause:       {},
	UseDeviceClause:    variables,
	VectorClause:       sizeOfLevel(ir.Vector, Length),
	VectorLengthClause: {Form: Expressions, MaxArguments: 1, perDevice: true},
	WaitClause:         {Form: WaitList, IsOptional: true, Keywords: []Keyword{Queues}, repeats: true, perDevice: true},
	WorkerClause:       sizeOfLevel(ir.Worker, Num),
	WriteClause:        {},
}

var oldClauseNames = map[string]ClauseName{
	"pcopy": CopyClause, "present_or_copy": CopyClause,
	"pcopyin": CopyInClause, "present_or_copyin": CopyInClause,
	"pcopyout": CopyOutClause, "present_or_copyout": CopyOutClause,
	"pcreate": CreateClause, "present_or_create": CreateClause,
	"dtype": DeviceTypeClause,
}

// DeviceTypes has the names that a device_type clause knows.
var DeviceTypes = map[string]device.Kind{
	"host": device.Host, "multicore": device.Multicore, "sim": device.Sim, "omptarget": device.OMPTarget,
	"nvidia": device.Nvidia, "gpu": device.Nvidia, "tesla": device.Nvidia,
	"radeon": device.Other, "amd": device.Other,
}
