package hostcheck

import (
	"regexp"
	"slices"
	"strings"
)

// effect is what a library function does to the memory behind one of its pointers.
type effect struct {
	hook string
	// pointer and size are indexes of arguments, or result. The size is their product. With none it
	// is that of the string or the heap block.
	pointer int
	size    []int
}

const (
	result = -1
	// printsStrings stands for a read of each string that the format at pointer prints.
	printsStrings = "format"
)

func reads(pointer int, size ...int) effect  { return effect{"host_read", pointer, size} }
func writes(pointer int, size ...int) effect { return effect{"host_write", pointer, size} }
func begins(size ...int) effect              { return effect{"host_begin", result, size} }
func ends(size ...int) effect                { return effect{"host_end", 0, size} }
func prints(format int) effect               { return effect{printsStrings, format, nil} }

// lends is for a write whose extent is found by looking at the memory afterwards.
func lends(pointer int) effect { return effect{"host_lend", pointer, nil} }

// sends takes the count, the datatype and any peer of an MPI call whose first argument is read.
func sends(arguments ...int) effect { return effect{"host_send", 0, arguments} }

func (e effect) isAfter() bool { return e.hook == "host_write" || e.hook == "host_begin" }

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
		"_exit _Exit quick_exit":            {{hook: "host_exit"}},
		"MPI_Send MPI_Ssend MPI_Bsend":      {sends(1, 2, 3)},
		"MPI_Rsend MPI_Isend MPI_Issend":    {sends(1, 2, 3)},
		"MPI_Sendrecv":                      {sends(1, 2, 3), lends(5)},
		"MPI_Sendrecv_replace":              {sends(1, 2, 3), lends(0)},
		"MPI_Reduce MPI_Allreduce MPI_Scan": {sends(2, 3), lends(1)},
		"MPI_Gather MPI_Gatherv":            {sends(1, 2), lends(3)},
		"MPI_Allgather MPI_Allgatherv":      {sends(1, 2), lends(3)},
		"MPI_Alltoall":                      {sends(1, 2), lends(3)},
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = effects
		}
	}
	return byName
}()

var libraryVariant = regexp.MustCompile(`^(?:llvm\.(mem\w+)\..*|__((?:mem|st[rp])\w+)_chk|(\w+)\.inline)$`)

// libraryName returns the function that an intrinsic or a fortified wrapper stands for.
func libraryName(symbol string) string {
	if match := libraryVariant.FindStringSubmatch(symbol); match != nil {
		return match[1] + match[2] + match[3]
	}
	return symbol
}

// isLibraryWrapper reports whether a definition is a header's stand-in for a library function.
func isLibraryWrapper(definition string) bool {
	name := definedName(definition)
	return libraryEffects[libraryName(name)] != nil && (strings.HasSuffix(name, ".inline") || strings.Contains(definition, " available_externally "))
}

// fits reports whether a call has the arguments that the effects need. A program's own function may
// have a library's name.
func fits(effects []effect, in instruction, arguments []operand) bool {
	typeOf := func(index int) string {
		if index == result {
			return in.resultType()
		} else if index < len(arguments) {
			return arguments[index].typ
		}
		return ""
	}
	return !slices.ContainsFunc(effects, func(e effect) bool {
		return e.hook != "host_exit" && typeOf(e.pointer) != "ptr" || slices.ContainsFunc(e.size, func(index int) bool {
			return typeOf(index) != "i32" && typeOf(index) != "i64" && (typeOf(index) != "ptr" || e.hook != "host_send")
		})
	})
}

var conversion = regexp.MustCompile(`%[-+ #0'\d*]*(\.[\d*]*)?[hlLjzt]*(.)`)

// stringArguments returns the arguments that a format prints whole with %s.
func stringArguments(format string, arguments []operand) (texts []operand) {
	next := 0
	for _, match := range conversion.FindAllStringSubmatch(format, -1) {
		if next += strings.Count(match[0], "*"); match[2] == "$" || next >= len(arguments) {
			break
		}
		if match[2] == "s" && match[1] == "" && !strings.Contains(match[0], "l") {
			texts = append(texts, arguments[next])
		}
		if match[2] != "%" && match[2] != "m" {
			next++
		}
	}
	return texts
}
