package directive

import "slices"

// Which clauses each directive takes.

type clauseSet []ClauseName

func (s clauseSet) with(more ...ClauseName) clauseSet { return slices.Concat(s, more) }

// The sets of which a directive has one member at most.
var (
	// LoopModes say what is known of a loop's iterations.
	LoopModes     = []ClauseName{SeqClause, IndependentClause, AutoClause}
	AtomicForms   = []ClauseName{ReadClause, WriteClause, UpdateClause, CaptureClause}
	RoutineLevels = []ClauseName{GangClause, WorkerClause, VectorClause, SeqClause}
)

var (
	dataClauses = clauseSet{
		CopyClause, CopyInClause, CopyOutClause, CreateClause, NoCreateClause, PresentClause, DevicePtrClause,
		AttachClause,
	}
	queueClauses   = clauseSet{IfClause, AsyncClause, WaitClause}
	computeClauses = dataClauses.with(
		AsyncClause, WaitClause, DeviceTypeClause, IfClause, SelfClause, DefaultClause, PrivateClause)
	serialClauses = computeClauses.with(FirstprivateClause, ReductionClause)
	sizeClauses   = clauseSet{NumGangsClause, NumWorkersClause, VectorLengthClause}
	loopClauses   = clauseSet{
		CollapseClause, GangClause, WorkerClause, VectorClause, SeqClause, IndependentClause, AutoClause, TileClause,
		DeviceTypeClause, PrivateClause, ReductionClause,
	}
	declareClauses = clauseSet{
		CopyClause, CopyInClause, CopyOutClause, CreateClause, PresentClause, DevicePtrClause, DeviceResidentClause,
		LinkClause,
	}
	updateClauses = clauseSet{SelfClause, HostClause, DeviceClause}
	deviceClauses = clauseSet{DeviceTypeClause, DeviceNumClause, IfClause}
)

type directiveRule struct {
	// needed is the clauses of which at least one must appear, and optional the rest.
	needed, optional clauseSet
}

var directiveRules = map[Kind]directiveRule{
	Parallel:     {optional: slices.Concat(serialClauses, sizeClauses)},
	Serial:       {optional: serialClauses},
	Kernels:      {optional: slices.Concat(computeClauses, sizeClauses)},
	ParallelLoop: {optional: slices.Concat(serialClauses, sizeClauses, loopClauses)},
	SerialLoop:   {optional: slices.Concat(serialClauses, loopClauses)},
	KernelsLoop:  {optional: slices.Concat(computeClauses, sizeClauses, loopClauses)},
	Loop:         {optional: loopClauses},
	Data:         {dataClauses.with(DefaultClause), queueClauses.with(DeviceTypeClause)},
	EnterData:    {clauseSet{CopyInClause, CreateClause, AttachClause}, queueClauses},
	ExitData:     {clauseSet{CopyOutClause, DeleteClause, DetachClause}, queueClauses.with(FinalizeClause)},
	HostData:     {clauseSet{UseDeviceClause}, clauseSet{IfClause, IfPresentClause}},
	Update:       {updateClauses, queueClauses.with(DeviceTypeClause, IfPresentClause)},
	Wait:         {optional: clauseSet{AsyncClause, IfClause}},
	Atomic:       {optional: clauseSet(AtomicForms).with(IfClause)},
	Cache:        {},
	Shape:        {optional: clauseSet{InitNeededClause}},
	Declare:      {needed: declareClauses},
	Routine:      {optional: clauseSet(RoutineLevels).with(BindClause, DeviceTypeClause, NoHostClause)},
	Init:         {optional: deviceClauses},
	Shutdown:     {optional: deviceClauses},
	Set:          {clauseSet{DefaultAsyncClause, DeviceNumClause, DeviceTypeClause}, clauseSet{IfClause}},
}

// Names returns the name of every directive.
func Names() (names []string) {
	for kind := range directiveRules {
		names = append(names, kind.String())
	}
	return names
}

// Allowed returns the clauses that a directive may have.
func Allowed(kind Kind) []ClauseName {
	return directiveRules[kind].needed.with(directiveRules[kind].optional...)
}

// SelectsDevices reports whether device_type is an operand of a directive, and so starts no group of clauses.
func SelectsDevices(kind Kind) bool { return kind == Init || kind == Shutdown || kind == Set }

var exclusiveClauses = [][]ClauseName{
	LoopModes, AtomicForms, {SeqClause, GangClause}, {SeqClause, WorkerClause}, {SeqClause, VectorClause},
}

// excludes reports whether two clauses cannot both be on a directive.
func excludes(kind Kind, a, b ClauseName) bool {
	holdsBoth := func(set []ClauseName) bool { return a != b && slices.Contains(set, a) && slices.Contains(set, b) }
	return slices.ContainsFunc(exclusiveClauses, holdsBoth) || kind == Routine && holdsBoth(RoutineLevels)
}

// MayBeInCompute reports whether a directive may stand inside a compute construct.
func MayBeInCompute(kind Kind) bool {
	return kind == Loop || kind == Atomic || kind == Cache || kind == Routine || kind.IsCompute()
}

// AtomicStatements has the statements that each form of atomic allows, for messages.
var AtomicStatements = map[ClauseName]string{
	ReadClause:    "'v = x;'",
	WriteClause:   "'x = expr;'",
	UpdateClause:  "'x++;', 'x op= expr;', 'x = x op expr;' or 'x = expr op x;'",
	CaptureClause: "'v = x++;', 'v = x op= expr;', or a block of an update of x and 'v = x;'",
}
