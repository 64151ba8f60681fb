package cxx

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"accgo/internal/analysis/flow"
	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/raise"
	"accgo/internal/directive"
	"accgo/internal/ir"
)

// In a clause, a container stands for its elements.

// prepareClauses rewrites the containers in a directive, and notes the objects that get private copies.
func (s *splitter) prepareClauses(d *raise.Directive) {
	for i, part := range d.Marked.Parts {
		if part.Role != mark.Stem || part.IsThis {
			continue
		}
		s.enterRow(d, i)
		part, region := d.Marked.Parts[i], d.Parts[i]
		if !part.IsPrivate {
			s.enterBase(region)
		}
		s.checkContainer(part, region.Result)
		whole := region.Result
		class := s.classAt(whole)
		if part.IsIndexed || s.addWholeSection(d, part, region) {
			s.openContainer(region)
			s.changed = s.changed || region.Result != whole
		}
		p := s.pathOf(region.Result)
		switch {
		case !part.IsPrivate:
		case region.Result != whole:
			s.privateSections = append(s.privateSections, privateSection{d, part, whole, region.Result})
			if p != nil && s.holderOf(region.Result) == nil {
				s.isPrivate[objectKey{p.address, region.Result.Type().Elem.String()}] = true
			}
		case p == nil || class != nil && class.IsClosure:
		case class != nil && s.isOnlyReadCopy(d, part, whole):
			s.isFirstprivate[flow.HostVariableAt(whole)] = true
		default:
			s.isPrivate[objectKey{p.address, whole.Type().Elem.String()}] = true
		}
	}
}

func (s *splitter) checkContainer(stem mark.Part, address ir.Value) {
	class := s.classAt(address)
	hasNoLength := class != nil && slices.Contains([]string{"unique_ptr", "shared_ptr", "mdspan"}, class.Library)
	switch failf := s.host.Constructs.Failf; {
	case stem.IsIndexed && isVectorOfBits(address):
		failf(stem.At, "a 'vector<bool>' has no sections, since its elements are bits; name it alone")
	case stem.Clause == directive.UseDeviceClause && class.IsHolder():
		failf(stem.At, "'use_device' cannot change where a container keeps its elements; name a pointer to the first")
	case stem.Clause == directive.CopyOutClause && !stem.IsIndexed && hasNoLength:
		failf(stem.At, "'copyout' of a whole '%s' would overwrite its pointer; name a section", class.Library)
	}
}

// enterBase makes a part yield the container that its class derives from, if that adds no member.
func (s *splitter) enterBase(part *ir.Region) {
	b := ir.NewBuilder(0)
	for address := part.Result; s.classAt(address) != nil && !s.isContainer(address); {
		fields := address.Type().Elem.Record.Fields
		if len(fields) != 1 || fields[0].Name != "" {
			return
		}
		address = b.Member(address, 0)
		if s.classAt(address).IsHolder() {
			part.Ops, part.Result = append(part.Ops, b.Region.Ops...), address
		}
	}
}

// enterRow makes a stem of a[k] in a[k][0:n], where that is a container.
func (s *splitter) enterRow(d *raise.Directive, stem int) {
	part := d.Marked.Parts[stem]
	row := d.Parts[stem].Clone(map[ir.Value]ir.Value{})
	b := &ir.Builder{Region: row, At: part.At}
	for _, step := range d.Marked.SubscriptsAt(part.At) {
		s.openContainer(row)
		t := row.Result.Type().Elem
		if step.IsSection || step.Lower.Empty() || t.Kind != ir.ArrayKind && !t.IsDataPointer() {
			return
		}
		index := d.Part(mark.Key{Role: mark.Value, At: step.Lower.Start}).Clone(map[ir.Value]ir.Value{})
		if !index.Result.Type().IsInteger() || row.Result.Type().Elem.Elem.HasVariableSize() {
			return
		}
		b.Append(index.Ops...)
		row.Result = b.Stride(elementsOf(b, row.Result), index.Result)
		if s.isContainer(row.Result) {
			d.Marked, d.Parts[stem] = d.Marked.WithLongerStem(part.At, step), row.Clone(map[ir.Value]ir.Value{})
			s.changed = true
		}
	}
}

func (s *splitter) isContainer(address ir.Value) bool {
	class := s.classAt(address)
	return class != nil && (class.IsHolder() || class.Library == "array")
}

// isOnlyReadCopy reports whether a firstprivate variable that holds pointers may as well be passed member by member.
// Its pointers can then be translated.
func (s *splitter) isOnlyReadCopy(d *raise.Directive, part mark.Part, address ir.Value) bool {
	isPlainCopy := part.Clause == directive.FirstprivateClause &&
		s.host.FunctionAt(d.Part(mark.Key{Role: mark.Construct, At: part.At}).Result) == nil
	return isPlainCopy && ir.Is[*ir.HostVariable](address) && address.Type().Elem.HoldsPointers() &&
		!usesInCode(s.region).Through(address).Writes
}

// memberNamed returns the address of the first of some members, at any depth, or nil.
func memberNamed(b *ir.Builder, address ir.Value, names ...string) ir.Value {
	t := address.Type().Elem
	for i := 0; t.Kind == ir.RecordKind && i < len(t.Record.Fields); i++ {
		field := t.Record.Fields[i]
		if slices.Contains(names, field.Name) && field.Type.Kind != ir.RecordKind {
			return b.Member(address, i)
		}
		if field.Type.Kind == ir.RecordKind && strings.HasPrefix(field.Type.Record.Tag, "_Tuple_impl<1") {
			// This has the deleter of a unique_ptr.
			continue
		}
		if found := memberNamed(b, b.Member(address, i), names...); found != nil {
			return found
		}
	}
	return nil
}

// elementMembers is what libstdc++ calls a container's array, or its pointer to the elements.
var elementMembers = []string{
	"_M_elems", "_M_start", "_M_ptr", "_M_data", "_M_p", "_M_str", "_M_array", "_M_current", "_M_head_impl", "_M_handle",
}

// counted is the containers that know how many elements they have. Those with none of countMembers have an end.
var (
	counted      = []string{"vector", "valarray", "span", "basic_string", "basic_string_view", "initializer_list"}
	countMembers = []string{"_M_size", "_M_extent_value", "_M_string_length", "_M_len"}
)

// openContainer makes a part that yields the address of a container yield that of its array, or of its pointer.
func (s *splitter) openContainer(part *ir.Region) {
	if !s.isContainer(part.Result) {
		return
	}
	if member := memberNamed(&ir.Builder{Region: part}, part.Result, elementMembers...); member != nil {
		part.Result = member
	}
}

func isVectorOfBits(address ir.Value) bool {
	record := address.Type().Elem.Record
	return record != nil && strings.HasPrefix(record.Tag, "vector<bool")
}

// addWholeSection makes v[0:v.size()] of a container that a clause names alone, and reports whether it has.
func (s *splitter) addWholeSection(d *raise.Directive, part mark.Part, stem *ir.Region) bool {
	class := s.classAt(stem.Result)
	if class == nil || !slices.Contains(counted, class.Library) {
		return false
	}
	switch part.Clause {
	case directive.PrivateClause, directive.DevicePtrClause, directive.AttachClause, directive.DetachClause,
		directive.UseDeviceClause:
		return false
	}
	if part.IsPrivate && !s.needsOnlyElements(stem.Result) {
		return false
	}
	length := stem.Clone(map[ir.Value]ir.Value{})
	b := &ir.Builder{Region: length, At: part.At}
	length.Result = lengthOf(b, length.Result)
	if length.Result == nil {
		return false
	}
	if part.IsPrivate && class.Library == "basic_string" {
		// The copy has a null character of its own.
		length.Result = b.Binary(ir.Add, length.Result, ir.Number(length.Result.Type(), 1))
	}
	for _, role := range []mark.Role{mark.Construct, mark.Destroy, mark.Identity, mark.Combine, mark.Element} {
		// These were for the container itself.
		if routine := d.Part(mark.Key{Role: role, At: part.At}); routine != nil {
			routine.Result = ir.Index(0)
		}
	}
	d.Marked, d.Parts = d.Marked.WithSection(part.At), append(d.Parts, length)
	return true
}

// needsOnlyElements reports whether a private copy of a container's numbers is as good as one of the container.
func (s *splitter) needsOnlyElements(address ir.Value) bool {
	library := s.classAt(address).Library
	ownsElements := library == "vector" || library == "valarray" || library == "basic_string"
	if !ownsElements || isVectorOfBits(address) || !ir.Is[*ir.HostVariable](address) {
		return false
	}
	first := memberNamed(ir.NewBuilder(0), address, elementMembers...)
	return first.Type().Elem.IsDataPointer() && first.Type().Elem.Elem.IsArithmetic() &&
		!usesInCode(s.region).Through(address).Writes
}

// lengthOf returns nil for a container that keeps no length.
func lengthOf(b *ir.Builder, container ir.Value) ir.Value {
	if count := memberNamed(b, container, countMembers...); count != nil {
		return b.Load(count)
	}
	if extent := staticExtent(container); extent != nil {
		return extent
	}
	start, finish := memberNamed(b, container, elementMembers...), endOf(b, container)
	if start == nil || finish == nil {
		return nil
	}
	bytes := b.Binary(ir.Sub, b.Convert(b.Load(finish), ir.Long), b.Convert(b.Load(start), ir.Long))
	return b.Binary(ir.Div, bytes, ir.Index(max(start.Type().Elem.Elem.Size(), 1)))
}

var spanWithExtent = regexp.MustCompile(`^span<.*, (\d+)U?L*>$`)

// staticExtent returns the length of a span that has it in its type, or nil.
func staticExtent(container ir.Value) ir.Value {
	if match := spanWithExtent.FindStringSubmatch(container.Type().Elem.Record.Tag); match != nil {
		if extent, err := strconv.ParseInt(match[1], 10, 64); err == nil {
			return ir.Index(extent)
		}
	}
	return nil
}

// endOf returns the address of a vector's pointer past its elements, or past the words of its bits. It may be nil.
func endOf(b *ir.Builder, container ir.Value) ir.Value {
	if isVectorOfBits(container) {
		return memberNamed(b, container, "_M_end_of_storage")
	}
	return memberNamed(b, container, "_M_finish")
}

// privateSection is one whose copy takes the place of a container's elements, and of nothing else in it.
type privateSection struct {
	*raise.Directive
	part                mark.Part
	container, elements ir.Value
}

// checkPrivateSections refuses the code that would reach the original elements by way of their container.
func (s *splitter) checkPrivateSections() {
	for _, section := range s.privateSections {
		k, onPath := keys{}, map[string]bool{}
		for address := section.elements; address != section.container; address = flow.Base(address) {
			onPath[k.of(flow.Base(address))] = true
		}
		section.Body.EachUse(func(user ir.Op, place *ir.Value) {
			if user == nil || !onPath[k.of(*place)] || onPath[k.of(user)] || k.of(user) == k.of(section.elements) {
				return
			}
			s.host.Constructs.Failf(user.Pos(), "this uses a whole container, of which '%s' copies only a section; "+
				"name it there with no section", section.part.Clause)
		})
	}
}
