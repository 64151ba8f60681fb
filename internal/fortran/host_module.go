package fortran

import (
	"fmt"
	"regexp"
	"strings"

	"accgo/internal/abi"
	"accgo/internal/fortran/translate"
	"accgo/internal/llvm"
	"accgo/internal/llvm/text"
)

// The runtime keeps the address of each variable that is present, and an async region runs on after its procedure has
// returned. So what flang promises of a procedure's arguments does not hold.
var brokenPromises = regexp.MustCompile(` (?:noalias|captures\(none\))([ ,)])`)

// headingLine also matches the declarations of modules' procedures, of which flang promises the same.
var headingLine = regexp.MustCompile(`(?m)^(?:define |declare [^@\n]*@"?_Q).*`)

func withoutPromises(heading []byte) []byte {
	for brokenPromises.Match(heading) {
		heading = brokenPromises.ReplaceAll(heading, []byte("$1"))
	}
	return heading
}

const registration = `@llvm.global_ctors = appending global [1 x %[1]s] [%[1]s { i32 101, ptr @__accgo_start, ptr null }]
@llvm.global_dtors = appending global [1 x %[1]s] [%[1]s { i32 101, ptr @%[2]s, ptr null }]
define internal void @__accgo_start() {
  call void @%[3]s()
%[4]s  ret void
}
`

// HostModule completes the LLVM IR that flang made of HostFIR, before any pass has run on it.
func (u *Unit) HostModule(source []byte) ([]byte, error) {
	module, err := text.Parse(string(headingLine.ReplaceAllFunc(source, withoutPromises)))
	if err != nil {
		return nil, err
	}
	isDeclared := map[string]bool{}
	for _, function := range module.Functions {
		isDeclared[function.Name] = true
	}
	for i, global := range u.Module.Globals {
		if global.Host == nil {
			continue
		}
		function, isOfLibrary := global.Host.Address.(translate.Library)
		if !isOfLibrary {
			continue
		}
		if !isDeclared[function.Name] {
			isDeclared[function.Name] = true
			module.Append(llvm.Declaration(function.Name, function.Signature))
		}
		module.Append(fmt.Sprintf("@%s%d = internal constant ptr @%s\n", abi.ReferencePrefix, i, function.Name))
	}
	var calls strings.Builder
	for _, site := range u.constructors {
		fmt.Fprintf(&calls, "  call ptr @%s()\n", site)
	}
	module.Append(fmt.Sprintf(registration, "{ i32, ptr, ptr }", abi.UnregisterFunction, abi.RegisterFunction, &calls))
	return []byte(module.String()), nil
}
