package mark

import (
	"fmt"
	"slices"
	"strings"

	"accgo/internal/directive"
	"accgo/internal/token"
)

// Role is what a part of a directive yields.
type Role uint8

const (
	// Value is an expression's own.
	Value Role = iota
	// Root is the address of the name that a variable starts with.
	Root
	// Stem is the address of a variable without its last subscripts and sections.
	Stem
	// Size is the bytes in the stem after some subscripts, for an array that may have a variable length.
	Size
	// DeclaredLength is that of a parameter which is declared as an array.
	DeclaredLength
	// Construct, Destroy, Identity and Combine are functions for private copies of a class, or else 0.
	Construct
	Destroy
	Identity
	Combine
	// Element is a null pointer to what a reduction has under its subscripts and arrays.
	Element
	// Slots is two words for a variable of host_data. The site leaves in the second the address that stands for the
	// variable's own, and may keep a pointer in the first.
	Slots
)

// Key identifies a part within its directive.
type Key struct {
	Role Role
	// At is where the expression or the variable starts.
	At token.Pos
	// Level counts the subscripts of a Size.
	Level int
}

// Part is something that clang is to evaluate for a directive.
type Part struct {
	Key
	// IsThis says that a Root or a Stem is "this", which has no address. The part yields its value.
	IsThis bool
	// IsIndexed says that subscripts follow a Stem, and IsPrivate that its clause makes copies.
	IsIndexed, IsPrivate bool
	// Clause is that of a Stem.
	Clause directive.ClauseName

	// declaration initialises ValueName.
	declaration string
	array       arrayDeclarator
}

// IndexOf returns the place of a part in Parts, or -1.
func (s *Site) IndexOf(key Key) int {
	return slices.IndexFunc(s.Parts, func(p Part) bool { return p.Key == key })
}

// WithSection returns a copy of a site in which the variable at a place is a section from 0. Its length is a new part,
// which comes last.
func (s *Site) WithSection(at token.Pos) *Site {
	site := s.withSteps(at, func(v directive.Variable) []directive.Step {
		return append(slices.Clip(v.Steps), directive.Step{At: v.End, IsSection: true, Length: v.Range})
	})
	site.Parts = append(site.Parts, Part{Key: Key{Role: Value, At: at}})
	return site
}

// WithLongerStem returns a copy of a site in which the variable at a place has lost its subscripts up to a given one.
func (s *Site) WithLongerStem(at token.Pos, last directive.Step) *Site {
	return s.withSteps(at, func(v directive.Variable) []directive.Step {
		return slices.Concat(v.Steps[:v.TrailingSubscripts()], v.Steps[slices.Index(v.Steps, last)+1:])
	})
}

func (s *Site) withSteps(at token.Pos, steps func(directive.Variable) []directive.Step) *Site {
	site, parsed := *s, *s.Directive
	site.Directive, parsed.Clauses = &parsed, nil
	for _, original := range s.Clauses {
		clause := *original
		clause.Variables = slices.Clone(clause.Variables)
		for i, v := range clause.Variables {
			if v.Start == at {
				clause.Variables[i].Steps = steps(v)
			}
		}
		parsed.Clauses = append(parsed.Clauses, &clause)
	}
	site.Parts = slices.Clone(s.Parts)
	site.Parts[s.IndexOf(Key{Role: Stem, At: at})].IsIndexed = len(site.SubscriptsAt(at)) > 0
	return &site
}

// SubscriptsAt returns the subscripts and sections that follow the stem of the variable at a place.
func (s *Site) SubscriptsAt(at token.Pos) []directive.Step {
	for _, clause := range s.Clauses {
		for _, v := range clause.Variables {
			if v.Start == at && clause.Name != directive.UseDeviceClause {
				return v.Steps[v.TrailingSubscripts():]
			}
		}
	}
	return nil
}

func (f *finder) source(r token.Range) string {
	return f.file.Source[f.file.Tokens[r.Start].Offset:f.file.Tokens[r.End-1].End]
}

func (f *finder) listParts(site *Site) {
	if site.Kind == directive.Routine {
		return
	}
	for _, clause := range site.Clauses {
		for i := range clause.Variables {
			v := &clause.Variables[i]
			if v.Text == "this" && clause.Name != directive.DevicePtrClause {
				// nvc++ takes it for this[0:1].
				v.Steps = []directive.Step{{At: v.End}}
			}
			f.addVariable(site, clause, *v)
		}
		for _, argument := range clause.Arguments {
			if argument.Asterisk {
				continue
			}
			format := "+(%s)"
			if clause.Name == directive.IfClause || clause.Name == directive.SelfClause {
				format = "static_cast<bool>(%s)"
			}
			f.addExpression(site, argument.Expression, format)
		}
	}
}

func (f *finder) addExpression(site *Site, r token.Range, format string) {
	if !r.Empty() {
		site.add(Key{Role: Value, At: r.Start}, format, f.source(r))
	}
}

func (s *Site) add(key Key, format string, args ...any) *Part {
	s.Parts = append(s.Parts, Part{Key: key, declaration: "auto " + ValueName + " = " + fmt.Sprintf(format, args...)})
	return &s.Parts[len(s.Parts)-1]
}

// addAddress spells out the type, since no template can take that of a variable-length array.
func (s *Site) addAddress(key Key, lvalue string) *Part {
	if lvalue == "this" {
		part := s.add(key, "this")
		part.IsThis = true
		return part
	}
	part := s.add(key, "")
	// The cast takes off the const that a lambda gives its copies.
	const form = "__typeof__(%s) *%s = (__typeof__(%[1]s) *)__builtin_addressof(%[1]s)"
	part.declaration = fmt.Sprintf(form, lvalue, ValueName)
	return part
}

// spell writes a variable's name with some of its steps, none of which is a section.
func (f *finder) spell(v directive.Variable, steps []directive.Step) string {
	text := f.source(v.Name)
	for _, step := range steps {
		switch {
		case step.Member != 0:
			text += f.source(token.Range{Start: step.At, End: step.Member + 1})
		case step.Lower.Empty():
			text = "(*" + text + ")"
		default:
			text += "[" + f.source(step.Lower) + "]"
		}
	}
	return text
}

func (f *finder) addVariable(site *Site, clause *directive.Clause, v directive.Variable) {
	first := v.TrailingSubscripts()
	stem, subscripts := f.spell(v, v.Steps[:first]), len(v.Steps)-first
	isPrivate := slices.Contains(privatizing, clause.Name)
	if first > 0 {
		site.addAddress(Key{Role: Root, At: v.Start}, f.source(v.Name))
	}
	part := site.addAddress(Key{Role: Stem, At: v.Start}, stem)
	part.IsIndexed, part.IsPrivate = subscripts > 0 && clause.Name != directive.UseDeviceClause, isPrivate
	part.Clause = clause.Name
	for _, step := range v.Steps[first:] {
		f.addExpression(site, step.Lower, "+(%s)")
		f.addExpression(site, step.Length, "+(%s)")
	}
	if first == 0 && site.Scope == BlockScope {
		subscripts = max(subscripts, f.addArray(site, v, stem))
	}
	if isPrivate {
		addClass(site, clause, v.Start, stem+strings.Repeat("[0]", subscripts))
	}
	if clause.Name == directive.UseDeviceClause {
		site.add(Key{Role: Slots, At: v.Start}, "+%s", slotsName(v))
	}
}

var privatizing = []directive.ClauseName{
	directive.PrivateClause, directive.FirstprivateClause, directive.ReductionClause,
}

// addArray adds what debug information does not tell of an array. It returns the number of dimensions.
func (f *finder) addArray(site *Site, v directive.Variable, name string) int {
	array := f.findArray(name, site.Pragma)
	if array.levels == 0 {
		return 0
	}
	for level := array.firstLevel; level <= array.levels; level++ {
		site.add(Key{Size, v.Start, level}, "sizeof(%s%s)", name, strings.Repeat("[0]", level))
	}
	if array.body != 0 {
		site.add(Key{Role: DeclaredLength, At: v.Start}, "+%s", lengthName(array)).array = array
	}
	return array.levels
}

func lengthName(array arrayDeclarator) string {
	return fmt.Sprint("__accgo_length_", array.length.Start)
}

func slotsName(v directive.Variable) string { return fmt.Sprint("__accgo_slots_", v.Start) }

// addClass adds the functions for the copies of an element. The prelude has the templates.
func addClass(site *Site, clause *directive.Clause, at token.Pos, element string) {
	add := func(role Role, template, member string) {
		site.add(Key{Role: role, At: at}, "__accgo_%s<__accgo_object<__typeof__(%s)> >::%s", template, element, member)
	}
	if clause.Name == directive.FirstprivateClause {
		add(Construct, "copy", "construct")
	} else {
		add(Construct, "private", "construct")
	}
	add(Destroy, "end", "destroy")
	operator := operatorNames[clause.Operator]
	if operator == "" {
		return
	}
	object := "__accgo_object<__typeof__(" + element + ")>"
	reduced := "__accgo_reduced<" + object + " >"
	site.add(Key{Role: Element, At: at}, "(%s *)0", object)
	site.add(Key{Role: Combine, At: at}, "__accgo_reduce<__accgo_%s, %s >::combine", operator, reduced)
	if IsIdempotent(clause.Operator) {
		add(Identity, "same", "construct")
	} else {
		site.add(Key{Role: Identity, At: at}, "%s", identityOf(clause.Operator, reduced))
	}
}
