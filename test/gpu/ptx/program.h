// A module of PTX, as the interpreter holds it.
#ifndef PROGRAM_H
#define PROGRAM_H

#define _GNU_SOURCE
#include "interpreter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum type_kind { BITS, UNSIGNED, SIGNED, FLOATING, PREDICATE };

struct type {
  enum type_kind kind;
  int bits;
};

enum space { GENERIC, GLOBAL, CONSTANT, SHARED, LOCAL, PARAMETER };

// Addresses in different spaces never coincide, so that one which is used in the wrong space
// faults. A global address is a generic one too.
enum {
  SHARED_START = 0x400,
  LOCAL_START = 0x100000,
  KERNEL_PARAMETERS_START = 0x800000,
  WINDOW_BYTES = 0x1000000
};
#define SHARED_WINDOW UINT64_C(0x7100000000000000)
#define LOCAL_WINDOWS UINT64_C(0x7200000000000000) // one for each thread
#define CODE_WINDOW UINT64_C(0x7300000000000000)

// The registers that every frame starts with.
enum { ZERO_REGISTER, SINK_REGISTER, FRAME_REGISTER, FIRST_REGISTER };

enum symbol_kind { LABEL, REGISTERS, SPECIAL_REGISTER, VARIABLE, FUNCTION, BRANCH_TABLE };
enum linkage { INTERNAL, EXTERNAL, VISIBLE };

// Its value is that of a register plus a constant. The link adds a symbol's value to the constant.
struct operand {
  uint32_t register_number;
  bool is_negated;
  bool is_narrow; // the register has 32 bits
  uint64_t constant;
  struct symbol *symbol;
};

// One element of a variable's initial value: some bytes of an operand, after a shift to the right.
struct initializer {
  struct operand value;
  int bytes, shift;
};

struct symbol {
  struct symbol *next_in_bucket, *next_in_module;
  char *name;
  enum symbol_kind kind;
  enum linkage linkage;
  bool is_defined, is_in_scope;
  // An address, the index of an instruction, the number of the first register, or an offset in the
  // frame.
  uint64_t value;
  // A variable's size, or how many registers or labels there are.
  size_t size;

  struct type type;
  enum space space;
  size_t alignment;
  bool is_in_frame;
  struct initializer *initializers;
  size_t initializer_count;

  struct ptx_function *function;
  struct symbol **labels;
};

// The modifiers that choose among an opcode's operations.
// clang-format off
enum variant {
  PLAIN,
  EQ, NE, LT, LE, GT, GE, EQU, NEU, LTU, LEU, GTU, GEU, NUM, IS_NAN,
  AND, OR, XOR, ADD, MIN, MAX, INC, DEC, EXCH, CAS,
  LOW, HIGH, WIDE, LEFT, RIGHT,
  INDEX, UP, DOWN, BUTTERFLY,
  FINITE, INFINITE, NUMBER, NOT_A_NUMBER, NORMAL, SUBNORMAL,
};
// clang-format on

enum rounding { NEAREST, TOWARD_ZERO, DOWNWARD, UPWARD };

enum flag {
  FLUSHES = 1 << 0,
  SATURATES = 1 << 1,
  APPROXIMATES = 1 << 2,
  ROUNDS_TO_INTEGER = 1 << 3,
  SETS_CARRY = 1 << 4,
  IS_VOLATILE = 1 << 5,
  IS_NON_COHERENT = 1 << 6,
  FROM_GENERIC = 1 << 7,
  WRAPS = 1 << 8,
  IS_FOR_WARP = 1 << 9,
  // The load or the compare-and-swap of a whole word, by which LLVM updates one or two of its
  // bytes.
  IS_FOR_PART_OF_WORD = 1 << 10,
};

enum { MOST_OPERANDS = 6 };

struct thread;
struct instruction;

// The inputs of an integer operation, each extended to 64 bits as the instruction's type says.
struct integers {
  uint64_t a, b, c, d;
  struct type type;
  uint32_t shift; // the second input, which for a shift has 32 bits whatever the type
};

// An opcode has the general function, or one or both of the others for plain arithmetic.
struct opcode {
  const char *name;
  void (*execute)(struct thread *thread, const struct instruction *instruction);
  uint64_t (*on_integers)(const struct integers *x);
  double (*on_floats)(double a, double b);
};

struct call {
  struct operand callee;
  struct symbol *result, **arguments;
  size_t argument_count;
};

struct instruction {
  void (*execute)(struct thread *thread, const struct instruction *instruction);
  const struct opcode *opcode;
  struct operand guard;
  // The elements of a vector are operands of their own. second_result is the p of "d|p".
  struct operand operands[MOST_OPERANDS], second_result;
  int operand_count, first_operand_width;
  struct type type, source_type;
  enum space space;
  enum variant variant, second_variant;
  enum rounding rounding;
  int flags, vector_width;
  struct call *call;
  const char *text; // its line in the module
};

struct ptx_function {
  const char *name;
  const struct ptx_module *module;
  bool is_kernel;
  struct symbol *result, **parameters;
  size_t parameter_count, parameter_bytes;
  size_t register_count, frame_bytes, local_bytes;
  struct instruction *instructions;
  size_t instruction_count;
  // Set for a function of the driver's.
  uint64_t (*builtin)(struct thread *thread, const uint64_t *arguments);
};

struct ptx_module {
  char *text;
  struct symbol *symbols;
  size_t static_shared_bytes;
  bool uses_heap;
};

static inline uint64_t round_up(uint64_t n, uint64_t unit) { return (n + unit - 1) / unit * unit; }

// Returns memory of zeros, and never null.
static inline void *zeroed(size_t size) {
  void *memory = calloc(1, size + 1);
  if (!memory)
    abort();
  return memory;
}

static inline void *resized(void *memory, size_t size) {
  void *moved = realloc(memory, size);
  if (!moved)
    abort();
  return moved;
}

// An array doubles whenever its count reaches a power of two.
static inline void *with_room(void *array, size_t count, size_t size) {
  return count & (count - 1) ? array : resized(array, (2 * count + 1) * size);
}
#define APPEND(array, count, element) \
  ((array) = with_room(array, count, sizeof(__typeof__(*(array)))), (array)[(count)++] = (element))

#endif
