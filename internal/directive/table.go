package directive

import (
	"slices"
	"strings"

	"accgo/internal/device"
)

// form is what a clause has in its parentheses.
type form int

const (
	bare form = iota
	variables
	reduction
	expressions
	waitList
	defaultWord
	deviceList
	bindName
)

type clauseRule struct {
	form form
	// optional says that the parentheses may be left out.
	optional bool
	// most limits the number of expressions, unless it is 0.
	most int
	// words are the modifiers of a variable list, or the keywords of expressions. The first keyword
	// is that of an expression with none.
	words []string
	// asterisk is the keyword of the arguments that may be "*", if any may.
	asterisk string
	repeats  bool
	// perDevice says that the clause may follow device_type.
	perDevice bool
}

func list(modifiers string) clauseRule {
	return clauseRule{form: variables, repeats: true, words: strings.Fields(modifiers)}
}

var clauseRules = map[string]clauseRule{
	"async":           {form: expressions, optional: true, most: 1, perDevice: true},
	"attach":          list(""),
	"auto":            {perDevice: true},
	"bind":            {form: bindName, perDevice: true},
	"cache":           list("readonly"),
	"capture":         {},
	"collapse":        {form: expressions, most: 1, words: []string{"", "force"}, perDevice: true},
	"copy":            list("always alwaysin alwaysout"),
	"copyin":          list("readonly always alwaysin"),
	"copyout":         list("zero always alwaysout"),
	"create":          list("zero"),
	"default":         {form: defaultWord},
	"default_async":   {form: expressions, most: 1},
	"delete":          list(""),
	"detach":          list(""),
	"device":          list(""),
	"device_num":      {form: expressions, most: 1},
	"device_resident": list(""),
	"device_type":     {form: deviceList, repeats: true, perDevice: true},
	"deviceptr":       list(""),
	"finalize":        {},
	"firstprivate":    list(""),
	"gang":            {form: expressions, optional: true, words: []string{"num", "dim", "static"}, asterisk: "static", perDevice: true},
	"host":            list(""),
	"if":              {form: expressions, most: 1},
	"if_present":      {},
	"independent":     {perDevice: true},
	"link":            list(""),
	"no_create":       list(""),
	"nohost":          {},
	"num_gangs":       {form: expressions, most: 3, perDevice: true},
	"num_workers":     {form: expressions, most: 1, perDevice: true},
	"present":         list(""),
	"private":         list(""),
	"read":            {},
	"reduction":       {form: reduction, repeats: true},
	"self":            {form: expressions, optional: true, most: 1},
	"seq":             {perDevice: true},
	"tile":            {form: expressions, words: []string{"size"}, asterisk: "size", perDevice: true},
	"update":          {},
	"use_device":      list(""),
	"vector":          {form: expressions, optional: true, most: 1, words: []string{"length"}, perDevice: true},
	"vector_length":   {form: expressions, most: 1, perDevice: true},
	"wait":            {form: waitList, optional: true, repeats: true, perDevice: true},
	"worker":          {form: expressions, optional: true, most: 1, words: []string{"num"}, perDevice: true},
	"write":           {},
}

var oldClauseNames = map[string]string{
	"pcopy": "copy", "present_or_copy": "copy",
	"pcopyin": "copyin", "present_or_copyin": "copyin",
	"pcopyout": "copyout", "present_or_copyout": "copyout",
	"pcreate": "create", "present_or_create": "create",
	"dtype": "device_type",
}

const (
	dataClauses    = "copy copyin copyout create no_create present deviceptr attach "
	computeClauses = dataClauses + "async wait device_type if self default private "
	sizeClauses    = "num_gangs num_workers vector_length "
	loopClauses    = "collapse gang worker vector seq independent auto tile device_type private reduction "
	declareClauses = "copy copyin copyout create present deviceptr device_resident link"
)

type directiveRule struct {
	allowed string
	// needed lists the clauses of which at least one must appear.
	needed string
}

var directiveRules = map[Kind]directiveRule{
	Parallel:     {allowed: computeClauses + sizeClauses + "firstprivate reduction"},
	Serial:       {allowed: computeClauses + "firstprivate reduction"},
	Kernels:      {allowed: computeClauses + sizeClauses},
	ParallelLoop: {allowed: computeClauses + sizeClauses + loopClauses + "firstprivate"},
	SerialLoop:   {allowed: computeClauses + loopClauses + "firstprivate"},
	KernelsLoop:  {allowed: computeClauses + sizeClauses + loopClauses},
	Loop:         {allowed: loopClauses},
	Data:         {allowed: dataClauses + "if async wait device_type default", needed: dataClauses + "default"},
	EnterData:    {allowed: "if async wait copyin create attach", needed: "copyin create attach"},
	ExitData:     {allowed: "if async wait copyout delete detach finalize", needed: "copyout delete detach"},
	HostData:     {allowed: "use_device if if_present", needed: "use_device"},
	Update:       {allowed: "async wait device_type if if_present self host device", needed: "self host device"},
	Wait:         {allowed: "async if"},
	Atomic:       {allowed: "read write update capture if"},
	Cache:        {},
	Declare:      {allowed: declareClauses, needed: declareClauses},
	Routine:      {allowed: "gang worker vector seq bind device_type nohost"},
	Init:         {allowed: "device_type device_num if"},
	Shutdown:     {allowed: "device_type device_num if"},
	Set:          {allowed: "default_async device_num device_type if", needed: "default_async device_num device_type"},
}

// exclusiveClauses are the sets of which a directive may have only one member.
var exclusiveClauses = [][]string{
	{"seq", "independent", "auto"}, {"seq", "gang"}, {"seq", "worker"}, {"seq", "vector"},
	{"read", "write", "update", "capture"},
}

var routineLevels = []string{"gang", "worker", "vector", "seq"}

func excludes(kind Kind, a, b string) bool {
	holdsBoth := func(set []string) bool { return a != b && slices.Contains(set, a) && slices.Contains(set, b) }
	return slices.ContainsFunc(exclusiveClauses, holdsBoth) || kind == Routine && holdsBoth(routineLevels)
}

var reductionOperators = []string{"+", "*", "max", "min", "&", "|", "^", "&&", "||", "-"}

var deviceTypes = map[string]device.Kind{
	"host": device.Host, "multicore": device.Multicore, "sim": device.Sim, "omptarget": device.OMPTarget,
	"nvidia": device.Nvidia, "gpu": device.Nvidia, "tesla": device.Nvidia,
	"radeon": device.Other, "amd": device.Other,
}
