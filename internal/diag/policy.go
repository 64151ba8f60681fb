package diag

import "strings"

// Policy is what the command line says about accgo's warnings, which are all on by default.
type Policy struct {
	silent    bool
	allErrors bool
	disabled  map[string]bool
	isError   map[string]bool
}

// Set applies -w or a -W option. It reports whether the option names one of accgo's warnings, which
// clang would not know.
func (p *Policy) Set(option string) (own bool) {
	switch option {
	case "-w":
		p.silent = true
	case "-Werror", "-Wno-error":
		p.allErrors = option == "-Werror"
	}
	action, name, own := strings.Cut(option, "acc-")
	if !own {
		return false
	}
	if p.disabled == nil {
		p.disabled, p.isError = map[string]bool{}, map[string]bool{}
	}
	name = "acc-" + name
	switch action {
	case "-W", "-Wno-":
		p.disabled[name] = action == "-Wno-"
	case "-Werror=":
		p.disabled[name], p.isError[name] = false, true
	case "-Wno-error=":
		p.isError[name] = false
	default:
		return false
	}
	return true
}

// Apply drops the warnings that are off, and makes errors of those that should be.
func (p *Policy) Apply(list List) List {
	var result List
	for _, d := range list {
		if d.Severity == Warning {
			if p.silent || p.disabled[d.Name] {
				continue
			}
			if isError, named := p.isError[d.Name]; isError || !named && p.allErrors {
				d.Severity = Error
			}
		}
		result = append(result, d)
	}
	return result
}
