package mlir

import (
	"bytes"
	"strconv"
)

// Print writes an op in generic form, with new names for its values and blocks.
func Print(o *Op) []byte {
	p := &printer{values: map[*Value]string{}, blocks: map[*Block]string{}}
	p.op(o)
	return p.Bytes()
}

type printer struct {
	bytes.Buffer
	values map[*Value]string
	blocks map[*Block]string
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.WriteString(text)
	}
}

func writeList[T any](p *printer, opening string, items []T, write func(T), closing string) {
	p.write(opening)
	for i, item := range items {
		if i > 0 {
			p.write(", ")
		}
		write(item)
	}
	p.write(closing)
}

func (p *printer) value(v *Value) {
	if p.values[v] == "" {
		p.values[v] = "%" + strconv.Itoa(len(p.values))
	}
	p.write(p.values[v])
}

func (p *printer) label(b *Block) {
	if p.blocks[b] == "" {
		p.blocks[b] = "^bb" + strconv.Itoa(len(p.blocks))
	}
	p.write(p.blocks[b])
}

func (p *printer) typeOf(v *Value) { p.write(v.Type) }

func (p *printer) named(entry Named) {
	p.write(entry.Name)
	if entry.Value != "" {
		p.write(" = ", string(entry.Value))
	}
}

func (p *printer) op(o *Op) {
	if len(o.Results) > 0 {
		writeList(p, "", o.Results, p.value, " = ")
	}
	writeList(p, string(Quote(o.Name))+"(", o.Operands, p.value, ")")
	if len(o.Successors) > 0 {
		writeList(p, "[", o.Successors, p.label, "]")
	}
	if len(o.Properties) > 0 {
		writeList(p, " <{", o.Properties, p.named, "}>")
	}
	if len(o.Regions) > 0 {
		writeList(p, " (", o.Regions, p.region, ")")
	}
	if len(o.Attributes) > 0 {
		writeList(p, " {", o.Attributes, p.named, "}")
	}
	writeList(p, " : (", o.Operands, p.typeOf, ")")
	writeList(p, " -> (", o.Results, p.typeOf, ")")
	p.location(o.Location)
	p.write("\n")
}

func (p *printer) location(location string) {
	if location != "" {
		p.write(" ", location)
	}
}

func (p *printer) region(r *Region) {
	p.write("{\n")
	for _, block := range r.Blocks {
		p.label(block)
		writeList(p, "(", block.Arguments, p.argument, "):\n")
		for _, o := range block.Ops {
			p.op(o)
		}
	}
	p.write("}")
}

func (p *printer) argument(v *Value) {
	p.value(v)
	p.write(": ", v.Type)
	p.location(v.Location)
}
