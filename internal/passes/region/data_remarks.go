package region

import (
	"fmt"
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
				explainEntries(c, &o.Clauses)
			case *ir.Executable:
				explainEntries(c, &o.Clauses)
			case *ir.Compute:
				explainConstruct(c, o)
				return false
			}
			return true
		})
	}
}

func explainConstruct(c *pass.Context, compute *ir.Compute) {
	devices := "a device with its own memory"
	if c.SeparateKinds() == 0 {
		devices = "the host's memory only, where data clauses move nothing"
	}
	text := fmt.Sprintf("'%s' region in '%s', built for %s", compute.Construct(), compute.Function, devices)
	c.Remark(compute.Pos(), source.RegionTopic, text)
	explainEntries(c, &compute.Clauses)
	explainPrivates(c, compute)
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

func explainEntries(c *pass.Context, clauses *ir.Clauses) {
	for _, entry := range clauses.Entries() {
		clause := entry.Clause
		if clause == ir.ReductionCopy {
			clause = ir.CopyClause
		}
		if clauseEffects[clause] == "" || entry.Implicit && clause == ir.Attach {
			continue
		}
		text := fmt.Sprintf("%s%s(%s): %s", implicitly(entry.Implicit), clause, entry.Name, clauseEffects[clause])
		c.Remark(clauses.At, source.DataTopic, text)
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
