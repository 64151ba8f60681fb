package check

import (
	"slices"

	"accgo/internal/abi"
	"accgo/internal/abi/hook"
	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/source"
)

// accessKind says whether an access reads or writes.
type accessKind uint8

const (
	readAccess accessKind = iota
	writeAccess
)

var (
	deviceHooks = [...]*rt.Function{readAccess: hook.Read, writeAccess: hook.Write}
	hostHooks   = [...]*rt.Function{readAccess: hook.HostRead, writeAccess: hook.HostWrite}
)

// check is one access that the checker is to hear of.
type check struct {
	kind accessKind
	// address is the op's operand, which the checker may redirect to harmless memory.
	address *ir.Value
	bytes   ir.Value
	// base is the pointer that the address is computed from, and site a struct check_site.
	base, site ir.Value
}

// accessesOf returns the accesses of an op, with no base or site.
func accessesOf(o ir.Op) []check {
	whole := func(kind accessKind, address *ir.Value) check {
		return check{kind: kind, address: address, bytes: ir.Index((*address).Type().Elem.Size())}
	}
	switch o := o.(type) {
	case *ir.Load:
		return []check{whole(readAccess, &o.Address)}
	case *ir.Store:
		return []check{whole(writeAccess, &o.Address)}
	case *ir.AtomicUpdate:
		usesOldValue := len(flow.UsesIn(o.Body)[o.Body.Params[0]]) > 0
		if !usesOldValue {
			return []check{whole(writeAccess, &o.Address)}
		}
		return []check{whole(readAccess, &o.Address), whole(writeAccess, &o.Address)}
	case *ir.Copy:
		return []check{
			{kind: readAccess, address: &o.From, bytes: o.Bytes},
			{kind: writeAccess, address: &o.To, bytes: o.Bytes},
		}
	case *ir.Fill:
		return []check{{kind: writeAccess, address: &o.Address, bytes: o.Bytes}}
	}
	return nil
}

// needsCheck is false of private storage that no iterations share, of constants, and of the library's own data.
func (s *sanitizer) needsCheck(address ir.Value) bool {
	if isLibraryData(address) {
		return false
	}
	root := flow.Root(address)
	if global, ok := root.(*ir.Global); ok {
		return global.HasDeviceCopy()
	}
	return !flow.IsLocal(root) || s.tracked[root]
}

// isLibraryData reports whether an address comes from a function of the host's with no arguments, as errno's does.
func isLibraryData(address ir.Value) bool {
	call, ok := flow.Origin(address).(*ir.Call)
	return ok && flow.HostFunctionOf(call.Callee) != "" && len(call.Args) == 0
}

// planChecks fills in s.checks, and gives each site some flags. It leaves out the bodies of the constructs in a site,
// which have sanitizers of their own.
func (s *sanitizer) planChecks(region *ir.Region, flags int64) {
	region.Walk(func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.Compute, *ir.Data:
			return false
		case *ir.Critical:
			s.planChecks(o.Body, abi.CheckAtomic)
			return false
		}
		for _, c := range accessesOf(o) {
			if s.needsCheck(*c.address) {
				c.base = flow.Root(*c.address)
				c.site = s.accessSite(o, c, flags)
				s.checks[o] = append(s.checks[o], c)
			}
		}
		return true
	})
}

func (s *sanitizer) accessSite(o ir.Op, c check, flags int64) ir.Value {
	update := s.updateAt(o)
	site := s.siteNaming(c.base)
	site.at = placeOf(o, *c.address)
	site.function = s.routineName
	site.reducer = update.reducer
	site.flags = flags | s.accessFlags(o, c.kind) | abi.FlagIf(update.isCaptured, abi.CheckCapture)
	site.flags |= abi.FlagIf(s.combines, abi.CheckAtomic)
	return s.siteTable(site)
}

// placeOf prefers the place of the subscript or member, since a store has that of the end of its value.
func placeOf(o ir.Op, address ir.Value) source.Pos {
	if !ir.Is[*ir.Load](o) && flow.Base(address) != nil {
		return address.(ir.Op).Pos()
	}
	return o.Pos()
}

// accessFlags returns the flags of a site that follow from the op itself.
func (s *sanitizer) accessFlags(o ir.Op, kind accessKind) int64 {
	switch o := o.(type) {
	case *ir.Load:
		return abi.FlagIf(o.Ordering != ir.NotAtomic, abi.CheckAtomic) | abi.FlagIf(s.onlyKeepsBits(o), abi.CheckBits)
	case *ir.Store:
		return abi.FlagIf(o.Ordering != ir.NotAtomic, abi.CheckAtomic)
	case *ir.AtomicUpdate:
		return abi.CheckAtomic
	case *ir.Copy:
		if kind == writeAccess {
			return abi.CheckBlock
		}
		return abi.FlagIf(o.From.Type().Elem.Kind == ir.RecordKind, abi.CheckAggregate)
	case *ir.Fill:
		return abi.CheckBlock
	}
	return 0
}

// onlyKeepsBits reports whether a load is the first half of a write to a bit-field. The storage unit of a bit-field
// is an integer whose type has no name.
func (s *sanitizer) onlyKeepsBits(load *ir.Load) bool {
	isUnit := load.Type().Kind == ir.IntKind && load.Type().Name == ""
	return isUnit && slices.ContainsFunc(s.uses[load.Address], func(user ir.Op) bool { return ir.Is[*ir.Store](user) })
}

func (s *sanitizer) checkOnHost(b *ir.Builder, c check) {
	if !flow.IsLocal(c.base) {
		s.CallRuntime(b, hostHooks[c.kind], c.site, *c.address, c.bytes)
	}
}

// checkAccess builds the call before an access in device code, and makes the access use the address that it returns.
func (s *sanitizer) checkAccess(b *ir.Builder, c check) {
	address := *c.address
	onDevice := b.Yielding(func() ir.Value {
		return b.Convert(s.CallRuntime(b, deviceHooks[c.kind], c.site, address, c.base, c.bytes), address.Type())
	})
	onHost := b.Yielding(func() ir.Value {
		s.checkOnHost(b, c)
		return address
	})
	*c.address = b.Ternary(isOnSim(b), onDevice, onHost)
}
