package region

import (
	"fmt"
	"slices"
	"strings"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
	"accgo/internal/source"
)

// explainData says what each clause moves, and which clauses were implied.
func explainData(c *pass.Context) {
	if !c.WantsRemarks {
		return
	}
	for function := range c.HostFunctions() {
		function.Body.Walk(func(o ir.Op) bool {
			switch o := o.(type) {
			case *ir.Data:
				explainEntries(c, o.At, o.Entries())
			case *ir.Executable:
				explainEntries(c, o.At, o.Entries())
			}
			return !ir.Is[*ir.Compute](o)
		})
	}
	for k := range c.Constructs() {
		explainConstruct(c, k)
	}
}

func explainConstruct(c *pass.Context, k pass.Construct) {
	compute := k.Compute
	devices := "a device with its own memory"
	if c.SeparateKinds() == 0 {
		devices = "the host's memory only, where data clauses move nothing"
	}
	text := fmt.Sprintf("'%s' region in '%s', built for %s", compute.Construct(), compute.Function, devices)
	c.Remark(compute.Pos(), source.RegionTopic, text)
	isIdle := func(entry *ir.DataEntry) bool { return entry.Implicit && hasVisibleClause(k, entry) }
	explainEntries(c, compute.At, slices.DeleteFunc(slices.Clone(compute.Entries()), isIdle))
	explainPrivates(c, compute)
}

// hasVisibleClause reports whether the user has named an entry's variable in a clause of the construct, or of one
// around it. That clause has its own remark, and leaves an implicit one nothing to copy.
func hasVisibleClause(k pass.Construct, entry *ir.DataEntry) bool {
	return slices.ContainsFunc(k.Visible(entry.Var), func(other *ir.DataEntry) bool {
		isAsMuch := other.Name == entry.Name || other.Name == entry.Stem() || entry.Name == other.Stem()
		return !other.Implicit && other.Clause != ir.NoCreate && isAsMuch
	})
}

var clauseEffects = map[ir.Clause]string{
	ir.CopyClause:   "copied in and out, unless already present",
	ir.CopyIn:       "copied in, unless already present",
	ir.CopyOut:      "copied out, unless it stays present",
	ir.Create:       "allocated, unless already present",
	ir.Present:      "must be present",
	ir.NoCreate:     "used if present",
	ir.UpdateDevice: "copied in",
	ir.UpdateHost:   "copied out",
	ir.DevicePtr:    "already a device address",
	ir.Attach:       "attached",
	ir.Detach:       "detached",
	ir.Delete:       "released",
	ir.Snapshot:     "passed by value, unless already present",
}

func explainEntries(c *pass.Context, at source.Pos, entries []*ir.DataEntry) {
	for _, entry := range entries {
		clause := entry.Clause
		if clause == ir.ReductionCopy {
			clause = ir.CopyClause
		}
		if clauseEffects[clause] == "" || entry.Implicit && clause == ir.Attach {
			continue
		}
		effect := clauseEffects[clause]
		if c.SeparateKinds() == 0 && clause != ir.Snapshot {
			effect = "shared with the host"
		}
		text := fmt.Sprintf("%s%s(%s): %s", implicitly(entry.Implicit), clause, entry.Name, effect)
		c.Remark(at, source.DataTopic, text)
	}
}

func implicitly(isImplicit bool) string {
	if isImplicit {
		return "implicit "
	}
	return ""
}

func explainPrivates(c *pass.Context, compute *ir.Compute) {
	var byValue []string
	for _, private := range flow.PrivatesOf(compute) {
		if !private.Implicit {
			c.Remark(compute.At, source.DataTopic, spellClause(private))
		} else if private.Variable != nil && !private.Variable.Type.IsDataPointer() {
			byValue = append(byValue, private.Name)
		}
	}
	if len(byValue) > 0 {
		text := "implicit firstprivate(" + strings.Join(byValue, ", ") + "): passed by value"
		c.Remark(compute.At, source.DataTopic, text)
	}
}

func spellClause(private *ir.Private) string {
	operator := ""
	if ir.IsReduction(private) {
		operator = string(flow.AsInClause(private.Recipe.Operator)) + ":"
	}
	return fmt.Sprintf("%s%s(%s%s)", implicitly(private.Implicit), private.Recipe.Kind, operator, private.Name)
}
