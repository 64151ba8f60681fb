package hostcheck

import (
	"strings"

	"accgo/internal/llvm/text"
)

// effectKind is what a library function does to the memory behind one of its pointers.
type effectKind uint8

const (
	readEffect effectKind = iota
	writeEffect
	// beginEffect and endEffect allocate and free.
	beginEffect
	endEffect
	// lendEffect is a write whose extent the checker finds by looking at the memory afterwards.
	lendEffect
	// printEffect reads each string that a format prints. The pointer is the format.
	printEffect
	// sendEffect is a read by MPI. Its values are the count, the datatype and any peer.
	sendEffect
	// exitEffect ends the program without its exit handlers. It has no pointer.
	exitEffect
)

// effect names values of a call by the indexes of arguments, or as result.
type effect struct {
	kind    effectKind
	pointer int
	// values is the factors of the size in bytes. With none, the size is that of the string or the heap block.
	values []int
}

const result = -1

func reads(pointer int, size ...int) effect  { return effect{readEffect, pointer, size} }
func writes(pointer int, size ...int) effect { return effect{writeEffect, pointer, size} }
func begins(size ...int) effect              { return effect{beginEffect, result, size} }
func ends(size ...int) effect                { return effect{endEffect, 0, size} }
func lends(pointer int) effect               { return effect{lendEffect, pointer, nil} }
func prints(format int) effect               { return effect{printEffect, format, nil} }
func sends(values ...int) effect             { return effect{sendEffect, 0, values} }

// followsCall reports whether the checker hears of an effect once the call has returned.
func (e effect) followsCall() bool { return e.kind == writeEffect || e.kind == beginEffect }

var libraryEffects = func() map[string][]effect {
	byName := map[string][]effect{}
	for names, effects := range map[string][]effect{
		"memcpy memmove mempcpy":            {reads(1, 2), writes(0, 2)},
		"bcopy":                             {reads(0, 2), writes(1, 2)},
		"memset":                            {writes(0, 2)},
		"bzero explicit_bzero":              {writes(0, 1)},
		"memcmp bcmp":                       {reads(0, 2), reads(1, 2)},
		"qsort":                             {reads(0, 1, 2), writes(0, 1, 2)},
		"fread fread_unlocked":              {writes(0, 1, result)},
		"fwrite fwrite_unlocked":            {reads(0, 1, 2)},
		"read pread pread64 recv":           {writes(1, result)},
		"write pwrite pwrite64 send":        {reads(1, 2)},
		"fgets":                             {writes(result)},
		"strcpy stpcpy strcat":              {reads(1), writes(0)},
		"strncpy":                           {writes(0, 2)},
		"strlen strdup puts fputs":          {reads(0)},
		"strchr strrchr atoi atol atof":     {reads(0)},
		"strcmp strstr":                     {reads(0), reads(1)},
		"printf":                            {prints(0)},
		"fprintf dprintf __printf_chk":      {prints(1)},
		"__fprintf_chk":                     {prints(2)},
		"sprintf":                           {prints(1), writes(0)},
		"snprintf":                          {prints(2), lends(0)},
		"malloc valloc":                     {begins(0)},
		"calloc":                            {begins(0, 1)},
		"aligned_alloc memalign mmap":       {begins(1)},
		"realloc":                           {ends(), begins(1)},
		"reallocarray":                      {ends(), begins(1, 2)},
		"free":                              {ends()},
		"munmap":                            {ends(1)},
		"_exit _Exit quick_exit":            {{kind: exitEffect}},
		"MPI_Send MPI_Ssend MPI_Bsend":      {sends(1, 2, 3)},
		"MPI_Rsend MPI_Isend MPI_Issend":    {sends(1, 2, 3)},
		"MPI_Sendrecv":                      {sends(1, 2, 3), lends(5)},
		"MPI_Sendrecv_replace":              {sends(1, 2, 3), lends(0)},
		"MPI_Reduce MPI_Allreduce MPI_Scan": {sends(2, 3), lends(1)},
		"MPI_Gather MPI_Gatherv":            {sends(1, 2), lends(3)},
		"MPI_Allgather MPI_Allgatherv":      {sends(1, 2), lends(3)},
		"MPI_Alltoall":                      {sends(1, 2), lends(3)},

		// These are C++'s operators new and delete.
		"_Znwm _ZnwmSt11align_val_t _ZnwmRKSt9nothrow_t": {begins(0)},
		"_Znam _ZnamSt11align_val_t _ZnamRKSt9nothrow_t": {begins(0)},
		"_ZdlPv _ZdlPvm _ZdaPv _ZdaPvm":                  {ends()},
		"_ZdlPvSt11align_val_t _ZdlPvmSt11align_val_t":   {ends()},
		"_ZdaPvSt11align_val_t _ZdaPvmSt11align_val_t":   {ends()},
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = effects
		}
	}
	return byName
}()

// inlineSuffix ends clang's name for a header's own version of a built-in function.
const inlineSuffix = ".inline"

// effectsOf returns the effects of a library function, or of an intrinsic or a fortified version that stands for one.
// It returns nil for any other name.
func effectsOf(name string) []effect {
	if intrinsic, ok := strings.CutPrefix(name, intrinsicPrefix); ok && strings.HasPrefix(intrinsic, "mem") {
		plain, _, _ := strings.Cut(intrinsic, ".")
		return libraryEffects[plain]
	}
	// The fortified functions of <string.h> add their arguments at the end.
	for _, family := range []string{"__mem", "__str", "__stp"} {
		if plain, ok := strings.CutSuffix(name, "_chk"); ok && strings.HasPrefix(plain, family) {
			return libraryEffects[strings.TrimPrefix(plain, "__")]
		}
	}
	return libraryEffects[strings.TrimSuffix(name, inlineSuffix)]
}

// isLibraryWrapper reports whether a definition is a header's stand-in for a library function. The calls of such a
// function are checked, and not its body.
func isLibraryWrapper(definition *text.Function) bool {
	isStandIn := strings.HasSuffix(definition.Name, inlineSuffix) || definition.Keywords.Has("available_externally")
	return isStandIn && effectsOf(definition.Name) != nil
}

// valueAt returns an argument or the result of a call. One that the call lacks has no type.
func valueAt(call *text.Instruction, index int) text.Operand {
	switch {
	case index == result:
		return text.Operand{Type: call.Type, Value: call.Result}
	case index < len(call.Operands):
		return call.Operands[index]
	}
	return text.Operand{}
}

// fits reports whether a call has the values that some effects need. A program's own function may have the name of
// one of the library.
func fits(effects []effect, call *text.Instruction) bool {
	for _, e := range effects {
		if e.kind != exitEffect && valueAt(call, e.pointer).Type != "ptr" {
			return false
		}
		for _, index := range e.values {
			typ := valueAt(call, index).Type
			// Some libraries of MPI make a datatype a pointer.
			isHandle := typ == "ptr" && e.kind == sendEffect
			if typ != "i32" && typ != "i64" && !isHandle {
				return false
			}
		}
	}
	return true
}
