package gpu

import (
	"cmp"
	"slices"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// Split divides the function of each construct between the host and the device. The host keeps the control flow and
// the scalars around the launches. What touches the device's memory in between becomes a launch of one gang, or a
// fetch if it only reads variables. Afterwards, all code for the device is in the body of an accgo.gangs.
//
//	for (t = 0; t < n; t++) {            for (t = 0; t < n; t++) {
//	  a[0] = t                    =>       accgo.gangs 1 { a[0] = t }
//	  accgo.gangs { ... }                  accgo.gangs { ... }
//	}                                    }
func Split(c *pass.Context) {
	for k := range constructs(c) {
		s := &splitter{construct: k, onHost: map[ir.Value]bool{}, top: ir.NewBuilder(k.function.At)}
		s.run()
	}
}

type splitter struct {
	*construct
	uses flow.Uses
	// onHost is the variables that the host keeps, and that kernels get the values of.
	onHost map[ir.Value]bool
	// top builds at the start of the function.
	top *ir.Builder
	// allocations is the slots with the addresses of device memory that lasts until the function returns.
	allocations []ir.Value
}

func (s *splitter) run() {
	body := s.function.Body
	s.expandHostLoops(body)
	s.failDeviceProbes()
	body.RemoveUnused()
	s.uses = flow.UsesIn(body)
	s.findHostVariables()
	s.splitRegion(body)
	s.top.Append(body.Ops...)
	for _, slot := range s.allocations {
		s.releaseWorkspace(s.top, slot)
	}
	body.Ops = s.top.Region.Ops
}

func hasLaunch(o ir.Op) bool { return ir.Has[*ir.Gangs](flow.Alone(o)) }
func hasProbe(o ir.Op) bool  { return ir.Has[*ir.Readable](flow.Alone(o)) }

// expandHostLoops makes ordinary loops of those around launches. It moves every other private operand, with its
// bounds, to just before its construct, so that no single-threaded section ends between them.
func (s *splitter) expandHostLoops(region *ir.Region) {
	if region == nil {
		return
	}
	ops := region.Ops
	region.Ops = nil
	b := &ir.Builder{Region: region}
	for _, o := range ops {
		b.At = o.Pos()
		switch o := o.(type) {
		case *ir.Private:
		case *ir.Gangs:
			appendWithPrivates(b, o)
		case *ir.Loop:
			if hasLaunch(o) {
				s.expandHostLoop(b, o)
			} else {
				appendWithPrivates(b, o)
			}
		default:
			for _, inner := range o.Regions() {
				s.expandHostLoops(inner)
			}
			b.Append(o)
		}
	}
}

func appendWithPrivates(b *ir.Builder, o ir.Op) {
	for _, private := range flow.PrivatesOf(o) {
		for i, bounds := range private.Bounds {
			own := ir.CloneOp(bounds.(ir.Op), map[ir.Value]ir.Value{})
			b.Append(own)
			private.Bounds[i] = own
		}
		b.Append(private)
	}
	b.Append(o)
}

func (s *splitter) expandHostLoop(b *ir.Builder, loop *ir.Loop) {
	copies := map[ir.Value]ir.Value{}
	var end steps
	for _, private := range flow.PrivatesOf(loop) {
		s.CheckExtents(b, private, loop.Source)
		copies[private] = serialCopy(b, private, loop.Body, &end)
	}
	loop.Body.Replace(copies)
	s.expandHostLoops(loop.Body)
	end.buildAtExits(loop.Body)
	iterateInOrder(b, loop, nil)
	end.build(b)
}

// failDeviceProbes leaves only each accgo.readable that steers a launch, and so runs on the host.
func (s *splitter) failDeviceProbes() {
	body := s.function.Body
	if !ir.Has[*ir.Gangs](body) {
		failProbes(body)
	}
	for _, loop := range ir.All[*ir.Loop](body) {
		failProbes(loop.Body)
	}
	for _, gangs := range ir.All[*ir.Gangs](body) {
		failProbes(gangs.Body)
	}
}

// findHostVariables picks the plain scalars that no launch writes.
func (s *splitter) findHostVariables() {
	body := s.function.Body
	inLaunch := map[ir.Value]bool{}
	for _, gangs := range ir.All[*ir.Gangs](body) {
		for v := range gangs.Body.Defined() {
			inLaunch[v] = true
		}
	}
	writesOnDevice := func(user ir.Op) bool {
		if ir.IsReduction(user) {
			return !user.(*ir.Private).IsSectionOfPointer()
		}
		return ir.Is[*ir.Store](user) && inLaunch[user]
	}
	for _, variable := range ir.All[*ir.Alloca](body) {
		isCandidate := !inLaunch[variable] && s.uses.IsPlainScalar(variable)
		s.onHost[variable] = isCandidate && !slices.ContainsFunc(s.uses[variable], writesOnDevice)
	}
}

func (s *splitter) classOf(o ir.Op) opClass {
	isDeviceVariable := ir.Is[*ir.Alloca](o) && !s.onHost[o]
	switch {
	case isDeviceVariable, hasLaunch(o), hasProbe(o), s.isPrivateOfLaunch(o), isUnstructured(o, s.function.Body):
		return boundary
	case flow.Alone(o).Contains(s.needsDevice):
		return singleThreaded
	}
	return uniform
}

// asOneKernel classifies the ops of a function with no launch to steer. One kernel does all but read the arguments.
func (s *splitter) asOneKernel(ops []ir.Op) func(ir.Op) opClass {
	first := slices.IndexFunc(ops, func(o ir.Op) bool { return s.classOf(o) != uniform })
	return func(o ir.Op) opClass {
		if first >= 0 && slices.Index(ops, o) >= first {
			return singleThreaded
		}
		return uniform
	}
}

func (s *splitter) isPrivateOfLaunch(o ir.Op) bool {
	isLaunch := func(user ir.Op) bool { return ir.Is[*ir.Gangs](user) }
	return ir.Is[*ir.Private](o) && slices.ContainsFunc(s.uses[o], isLaunch)
}

// needsDevice reports whether an op itself cannot run on the host.
func (s *splitter) needsDevice(o ir.Op) bool {
	if usesSymbol(o) {
		// The device has its own address for each symbol.
		return true
	}
	switch o := o.(type) {
	case *ir.Load:
		return !s.onHost[o.Address] && !s.isArgument(o)
	case *ir.Store:
		return !s.onHost[o.Address]
	case *ir.Alloca:
		return !s.onHost[o]
	case *ir.If, *ir.For, *ir.Switch, *ir.Case, *ir.Break, *ir.Continue, *ir.Label, *ir.Goto:
		return false
	case *ir.GangInfo:
		return true
	}
	return !ir.IsPure(o)
}

func usesSymbol(o ir.Op) bool {
	return slices.ContainsFunc(o.Operands(), func(place *ir.Value) bool { return ir.Is[ir.Symbol](*place) }) ||
		slices.ContainsFunc(o.Regions(), func(r *ir.Region) bool { return r != nil && ir.Is[ir.Symbol](r.Result) })
}

func (s *splitter) splitRegion(region *ir.Region) {
	if region == nil {
		return
	}
	isWholeFunction := region == s.function.Body
	visitor := sectionVisitor{classOf: s.classOf, isScalar: func(v ir.Value) bool { return s.onHost[v] }, uses: s.uses}
	if isWholeFunction && !ir.Has[*ir.Gangs](region) {
		visitor.classOf = s.asOneKernel(region.Ops)
	}
	visitor.section = func(b *ir.Builder, section *section) {
		if isWholeFunction && len(section.rest.Ops) == 0 {
			section.liveScalars = nil
		}
		b.Append(section.declarations...)
		if section.body.Contains(s.needsKernel) {
			section.receive(b, s.launchSection(b, section))
		} else {
			section.receive(b, s.fetchForSection(b, section))
		}
	}
	visitor.other = func(b *ir.Builder, o ir.Op, class opClass) { s.keepOnHost(b, o, class, region) }
	visitor.rebuild(region)
}

// keepOnHost appends an op of a region that is in no single-threaded section.
func (s *splitter) keepOnHost(b *ir.Builder, o ir.Op, class opClass, region *ir.Region) {
	switch o := o.(type) {
	case *ir.Gangs:
		passHostScalars(b, o, o.Body)
	case *ir.Alloca:
		if !s.onHost[o] {
			region.Replace(map[ir.Value]ir.Value{o: s.deviceVariable(b, o)})
			return
		}
	default:
		if class == boundary {
			for _, inner := range o.Regions() {
				s.splitRegion(inner)
			}
		}
	}
	b.Append(o)
}

// passHostScalars gives a kernel its own copy, made at the top of body, of each of the host's variables that it uses.
func passHostScalars(host *ir.Builder, gangs *ir.Gangs, body *ir.Region) {
	start := ir.NewBuilder(host.At)
	copies := map[ir.Value]ir.Value{}
	for _, v := range gangs.Body.Free() {
		if variable, ok := v.(*ir.Alloca); ok {
			copies[v] = ir.Emit(start, v.Type(), &ir.Alloca{Variable: variable.Variable})
			start.Store(host.Load(v), copies[v])
		}
	}
	body.Replace(copies)
	body.Prepend(start.Region.Ops...)
}

// needsKernel reports whether an op needs the device for more than the value of a variable that is present there.
// A pointer to absent data has to fault on the device, which then says what it is.
func (s *splitter) needsKernel(o ir.Op) bool {
	if load, ok := o.(*ir.Load); ok && ir.IsPure(load) {
		if pointer := s.pointers[load.Address]; pointer != nil && pointer.IsObject {
			return false
		}
	}
	return s.needsDevice(o)
}

// fetchForSection runs a section on the host, which fetches what it reads. It returns the live-out values.
func (s *splitter) fetchForSection(b *ir.Builder, section *section) []ir.Value {
	ir.Expand(section.body, func(b *ir.Builder, load *ir.Load) ir.Value {
		if s.needsDevice(load) {
			fetched := b.Temporary(load.Type())
			s.CallRuntime(b, rt.Fetch, fetched, load.Address, ir.Index(load.Type().Size()))
			load.Address = fetched
			load.Access = ir.Access{}
		}
		b.Append(load)
		return nil
	})
	b.Append(section.body.Ops...)
	return section.liveOuts(b)
}

// launchSection runs a section as a kernel of one gang. It returns the live-out values, as the host has fetched them.
func (s *splitter) launchSection(b *ir.Builder, section *section) (received []ir.Value) {
	kernel := &ir.Builder{Region: section.body, At: b.At}
	liveOuts := section.liveOuts(kernel)
	layout := abi.LayOut(liveOuts)
	var memory ir.Value
	if len(liveOuts) > 0 {
		memory = s.CallRuntime(b, rt.WorkspaceAllocate, ir.Index(1), ir.Index(layout.Size))
	}
	for i, v := range liveOuts {
		kernel.Store(v, kernel.Offset(memory, ir.Index(layout.Offsets[i]), v.Type()))
	}
	b.Append(s.newGangs(b, ir.Index(1), section.body))
	if len(liveOuts) == 0 {
		return nil
	}
	fetched := b.Temporary(ir.ArrayOf(ir.Byte, layout.Size).Aligned(layout.Align))
	s.CallRuntime(b, rt.Fetch, fetched, memory, ir.Index(layout.Size))
	s.CallRuntime(b, rt.WorkspaceRelease, memory)
	for i, v := range liveOuts {
		received = append(received, b.Load(b.Offset(fetched, ir.Index(layout.Offsets[i]), v.Type())))
	}
	return received
}

// newGangs makes a launch, which is in no region yet, and builds the loads of the host's scalars that it uses.
func (k *construct) newGangs(host *ir.Builder, count ir.Value, body *ir.Region) *ir.Gangs {
	gangs := &ir.Gangs{Source: k.compute.Source, Counts: ir.GangCounts(count), Body: body}
	passHostScalars(host, gangs, body)
	return ir.Do(ir.NewBuilder(host.At), gangs)
}

// deviceVariable gives a variable device memory. Declaring a variable-length array again ends its last instance.
func (s *splitter) deviceVariable(b *ir.Builder, variable *ir.Alloca) ir.Value {
	t := variable.Type().Elem
	slot := s.top.Slot(ir.Null)
	s.allocations = append(s.allocations, slot)
	if variable.Bytes == nil {
		b = s.top
	} else {
		s.releaseWorkspace(b, slot)
	}
	bytes := b.Convert(cmp.Or(variable.Bytes, ir.Index(t.Size())), ir.Long)
	b.Store(s.CallRuntime(b, rt.WorkspaceAllocate, ir.Index(1), paddedSize(b, bytes, t)), slot)
	return aligned(b, b.Load(slot), t)
}

func (s *splitter) releaseWorkspace(b *ir.Builder, slot ir.Value) {
	b.If(b.Convert(b.Load(slot), ir.Bool), func() { s.CallRuntime(b, rt.WorkspaceRelease, b.Load(slot)) }, nil)
}
