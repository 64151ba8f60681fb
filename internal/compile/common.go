package compile

import "bytes"

// DefineAliased turns each common variable that has an alias into an ordinary definition, in the text of an LLVM
// module. ELF has no alias of a common symbol, and the -fcommon that nvc's options bring must not break valid C.
func DefineAliased(module []byte) []byte {
	if !bytes.Contains(module, []byte(" alias ")) {
		return module
	}
	defined := module
	for line := range bytes.Lines(module) {
		if !bytes.HasPrefix(line, []byte("@")) || !bytes.Contains(line, []byte(" alias ")) {
			continue
		}
		target := "\n" + string(bytes.TrimSpace(line[bytes.LastIndexByte(line, '@'):])) + " = "
		defined = bytes.Replace(defined, []byte(target+"common "), []byte(target), 1)
	}
	return defined
}
