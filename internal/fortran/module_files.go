package fortran

import (
	"os"
	"path/filepath"
	"regexp"

	"accgo/internal/fortran/fir"
	"accgo/internal/mlir"
)

var (
	moduleVariable = regexp.MustCompile(`^_QM([^A-Z]+)E([^A-Z]+)$`)
	// Flang writes one directive for each variable.
	declareLine = regexp.MustCompile(`(?m)^!\$acc declare (\w+)\((?:\w+: )?([\w$]+)\)`)
)

var dataClauses = map[string]string{
	"create": "acc_create", "copyin": "acc_copyin",
	"link": "acc_declare_link", "device_resident": "acc_declare_device_resident",
}

// markDeclared gives the variables of other files' modules their declare directives. Flang reads those from the
// module's file, but leaves them out of the FIR.
func markDeclared(module *mlir.Op, folders []string) {
	declared := map[string]map[string]string{}
	for _, global := range module.All("fir.global") {
		parts := moduleVariable.FindStringSubmatch(fir.SymbolOf(global))
		if parts == nil || global.Entry() != nil || global.Has("acc.declare") {
			continue
		}
		owner, name := parts[1], parts[2]
		if declared[owner] == nil {
			declared[owner] = readDeclared(owner, folders)
		}
		if clause := declared[owner][name]; clause != "" {
			value := mlir.Attribute("#acc.declare<dataClause = " + clause + ">")
			global.Attributes = append(global.Attributes, mlir.Named{Name: "acc.declare", Value: value})
		}
	}
}

// readDeclared returns the clause of each variable that a module declares. An intrinsic module has none.
func readDeclared(module string, folders []string) map[string]string {
	clauses := map[string]string{}
	for _, match := range declareLine.FindAllStringSubmatch(readModule(module, folders), -1) {
		clauses[match[2]] = dataClauses[match[1]]
	}
	return clauses
}

// readModule returns the text of a module's file, or nothing.
func readModule(module string, folders []string) string {
	for _, folder := range folders {
		text, err := os.ReadFile(filepath.Join(folder, module+".mod"))
		if err == nil {
			return string(text)
		}
	}
	return ""
}
