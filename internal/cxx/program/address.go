package program

import (
	"fmt"
	"strings"

	"accgo/internal/abi/rt"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
)

// Expression is a value that a function of the host's can compute at a directive. It is the ir.HostExpression of C++.
// Equal expressions compare equal.
type Expression interface {
	ir.HostExpression
	// Emit returns the value as an operand, with its type.
	Emit(*Code) string
}

// Code collects the instructions that compute expressions.
type Code struct {
	// Entry is for the top of the function, and Here for the directive.
	Entry, Here string
	// Prefix starts the names of the values.
	Prefix string
	count  int
}

// Compute adds an instruction, and returns its result.
func (c *Code) Compute(format string, args ...any) string {
	name := c.fresh()
	c.Here += fmt.Sprintf("  %s = %s\n", name, fmt.Sprintf(format, args...))
	return name
}

func (c *Code) fresh() string {
	c.count++
	return fmt.Sprintf("%%%s.%d", c.Prefix, c.count)
}

type expression struct{}

func (expression) IsHostExpression() {}

// Operand is a value that the function or the module has already.
type Operand struct {
	expression
	Type, Value string
}

// Symbol returns the address of a function or a global variable.
func Symbol(name string) Operand {
	if text.NeedsQuotes(name) {
		name = ir.Quote(name)
	}
	return Operand{Type: "ptr", Value: "@" + name}
}

func (e Operand) Emit(*Code) string { return e.Type + " " + e.Value }

// Offset is an address plus some bytes.
type Offset struct {
	expression
	Base  Expression
	Bytes int64
}

// Plus returns an address plus some bytes, in the one form that each address has.
func Plus(base Expression, bytes int64) Expression {
	if inner, isOffset := base.(Offset); isOffset {
		base, bytes = inner.Base, inner.Bytes+bytes
	}
	if bytes == 0 {
		return base
	}
	return Offset{Base: base, Bytes: bytes}
}

func (e Offset) Emit(c *Code) string {
	return "ptr " + c.Compute("getelementptr i8, %s, i64 %d", e.Base.Emit(c), e.Bytes)
}

// Word is the pointer at an address.
type Word struct {
	expression
	Address Expression
	// MayBeAbsent says that the address need not be valid. The word is then null.
	MayBeAbsent bool
}

func (e Word) Emit(c *Code) string {
	if e.MayBeAbsent {
		return "ptr " + c.Compute("call ptr @%s(%s)", rt.Peek.Symbol, e.Address.Emit(c))
	}
	return "ptr " + c.Compute("load ptr, %s", e.Address.Emit(c))
}

// Distance is the number of elements between two pointers, as an i64.
type Distance struct {
	expression
	From, To    Expression
	ElementSize int64
}

func (e Distance) Emit(c *Code) string {
	from, to := c.Compute("ptrtoint %s to i64", e.From.Emit(c)), c.Compute("ptrtoint %s to i64", e.To.Emit(c))
	return "i64 " + c.Compute("sdiv i64 %s, %d", c.Compute("sub i64 %s, %s", to, from), e.ElementSize)
}

// Product is an i64 times a constant.
type Product struct {
	expression
	Count  Expression
	Factor int64
}

func (e Product) Emit(c *Code) string {
	return "i64 " + c.Compute("mul %s, %d", e.Count.Emit(c), e.Factor)
}

// Spilled is the address of a temporary that holds a value of at most 16 bytes.
type Spilled struct {
	expression
	Value Expression
}

func (e Spilled) Emit(c *Code) string {
	value, slot := e.Value.Emit(c), c.fresh()
	c.Entry += fmt.Sprintf("  %s = alloca i128, align 16\n", slot)
	c.Here += fmt.Sprintf("  store %s, ptr %s\n", value, slot)
	return "ptr " + slot
}

// ThreadLocal is the address of the running thread's instance of a variable.
type ThreadLocal struct {
	expression
	Variable Operand
}

func (e ThreadLocal) Emit(c *Code) string {
	return "ptr " + c.Compute("call ptr @llvm.threadlocal.address.p0(%s)", e.Variable.Emit(c))
}

// IntegerAt is the integer of some bits at an address.
type IntegerAt struct {
	expression
	Address Expression
	Bits    int64
}

func (e IntegerAt) Emit(c *Code) string {
	return fmt.Sprintf("i%d %s", e.Bits, c.Compute("load i%d, %s", e.Bits, e.Address.Emit(c)))
}

// Arithmetic is an instruction of LLVM's on two integers of one type.
type Arithmetic struct {
	expression
	Opcode string
	X, Y   Expression
}

func (e Arithmetic) Emit(c *Code) string {
	x := e.X.Emit(c)
	typ, y, _ := strings.Cut(e.Y.Emit(c), " ")
	return typ + " " + c.Compute("%s %s, %s", e.Opcode, x, y)
}

// Conversion is an instruction of LLVM's that gives a value as an integer of some bits.
type Conversion struct {
	expression
	Opcode string
	Value  Expression
	Bits   int64
}

func (e Conversion) Emit(c *Code) string {
	return fmt.Sprintf("i%d %s", e.Bits, c.Compute("%s %s to i%d", e.Opcode, e.Value.Emit(c), e.Bits))
}

// Moved is an address plus an i64 of bytes.
type Moved struct {
	expression
	Base, Bytes Expression
}

func (e Moved) Emit(c *Code) string {
	return "ptr " + c.Compute("getelementptr i8, %s, %s", e.Base.Emit(c), e.Bytes.Emit(c))
}
