package compile

import (
	"accgo/internal/fortran"
	"accgo/internal/source"
	"accgo/internal/token"
)

// lowerFortran takes the text of FIR.
func lowerFortran(text []byte, o Options) *Unit {
	u := &Unit{options: o, report: &token.Reporter{Reporter: source.Reporter{WantsRemarks: o.Remarks}}}
	options := fortran.Options{
		RegionOptions: fortran.RegionOptions{
			Devices: o.Devices, Optimize: o.Optimize, FastMath: o.Floating.FastMath, Sanitize: o.Sanitize,
			GPUIsOptional: o.GPU.IsOptional,
		},
		Main: o.Fortran, ReadSource: o.ReadSource, ModuleFolders: o.ModuleFolders,
	}
	translated, err := fortran.Lower(text, &u.report.Reporter, options)
	if err != nil {
		u.reject(o.Fortran, err)
		return u
	}
	u.translated, u.Module = translated, translated.Module
	return u.finishLowering()
}

// CompleteHost takes the LLVM IR that flang has made of HostFIR, and returns the module to Merge with.
func (t *Translation) CompleteHost(module []byte) ([]byte, error) {
	if t.module == nil {
		return module, nil
	}
	return t.translated.HostModule(append(module, t.hostGlobals...))
}
