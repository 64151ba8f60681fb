package syntax

import "accgo/internal/token"

// Language is the construct.Language of C and C++.
type Language struct{ *token.Reporter }

func (l Language) Spell(r token.Range) string { return l.File.Spell(r) }

func (Language) LoopKeyword() string { return "for" }

// KnowsOnlyNvidia reports whether the user's own code names that type of device, and not sim.
func KnowsOnlyNvidia(file *token.File) bool {
	isNamed := func(name string) bool {
		for p := file.Code.Start; p < file.Code.End; p++ {
			if file.Is(p, name) && !file.IsInSystemHeader(p) {
				return true
			}
		}
		return false
	}
	return isNamed("acc_device_nvidia") && !isNamed("acc_device_sim")
}
