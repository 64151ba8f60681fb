package canonical

import "accgo/internal/ir"

// Refusal is the panic with which any step gives a loop up.
type Refusal struct {
	// Reason completes "the loop is not vectorised because". The name of Type follows it, unless that is nil.
	Reason string
	Type   *ir.Type
}

// Refuse gives the loop up.
func Refuse(reason string) { RefuseType(reason, nil) }

// RefuseType gives it up for a reason that ends in a type.
func RefuseType(reason string, t *ir.Type) { panic(&Refusal{reason, t}) }

// Attempt runs a step, and returns the refusal that ended it, if any.
func Attempt(step func()) (refusal *Refusal) {
	defer func() {
		cause := recover()
		refusal, _ = cause.(*Refusal)
		if cause != nil && refusal == nil {
			panic(cause)
		}
	}()
	step()
	return nil
}

// FitsLane reports whether processors have vectors of a type.
func FitsLane(t *ir.Type) bool {
	if t.Kind == ir.FloatKind {
		return t.Format == ir.Binary32 || t.Format == ir.Binary64
	}
	return t.Kind == ir.PointerKind || t.IsInteger() && t.Size() <= 8 && t.Size()&(t.Size()-1) == 0
}
