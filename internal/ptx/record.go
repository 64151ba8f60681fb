package ptx

import (
	"bytes"
	"compress/gzip"
	"debug/elf"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"

	"accgo/internal/ir"
)

// Section is where objects keep their records. Linkers join such sections. Only those of Fortran are loaded.
const Section = ".accgo1.gpu"

// Record is the GPU's code of one object, before it has become PTX.
type Record struct {
	// Name is that of the object's image.
	Name string
	// IR is LLVM's text, which unlike bitcode any supported clang can read.
	IR string
	// Imports and Exports are routines, by the symbols that mark them in the host's code.
	Imports, Exports []string
	// Needs is as in ir.Image. A record of ABI level 1 has none, and any of its code may then need any import.
	Needs      map[string]ir.Needs
	Flags      int64
	Capability int
	// NeedsLibrary says that the IR calls the library, and NeedsMath that it calls its math.
	NeedsLibrary, NeedsMath bool
	// IsOptional says that the program should rather run on the CPU than fail to link.
	IsOptional bool
}

// Assembly returns the directives that put a record in its section.
func (r *Record) Assembly() string {
	return fmt.Sprintf(".pushsection %s,\"\",%%progbits\n.asciz \"%s\"\n.popsection", Section, r.text())
}

// Global returns LLVM IR that puts a record in its section, for flang, which has no assembler.
func (r *Record) Global() string {
	const form = `@accgo.record = internal constant [%d x i8] c"%s\00", section %q, align 1
@llvm.used = appending global [1 x ptr] [ptr @accgo.record], section "llvm.metadata"
`
	text := r.text()
	return fmt.Sprintf(form, len(text)+1, text, Section)
}

func (r *Record) text() string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	// Neither can fail on a buffer.
	json.NewEncoder(writer).Encode(r)
	writer.Close()
	return base64.StdEncoding.EncodeToString(packed.Bytes())
}

// ReadRecords returns the different records in a linked file. Anything else has none.
func ReadRecords(path string) ([]*Record, error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, nil
	}
	defer file.Close()
	var data []byte
	// Some linkers keep the sections that are loaded apart from the others.
	for _, section := range file.Sections {
		if section.Name != Section || file.Type == elf.ET_REL {
			continue
		}
		contents, err := section.Data()
		if err != nil {
			return nil, err
		}
		data = append(data, contents...)
	}
	var records []*Record
	for line := range bytes.FieldsFuncSeq(data, func(r rune) bool { return r == 0 }) {
		record := &Record{}
		reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(line)))
		if err == nil {
			err = json.NewDecoder(reader).Decode(record)
		}
		if err != nil {
			return nil, fmt.Errorf("the GPU code in '%s' is damaged: %w", path, err)
		}
		if !slices.ContainsFunc(records, func(other *Record) bool { return other.Name == record.Name }) {
			records = append(records, record)
		}
	}
	return records, nil
}
