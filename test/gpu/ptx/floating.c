// The instructions on floating-point numbers. All compute in double and then round, which for the
// basic operations gives what the narrower type would. An approximate instruction is exact here,
// except that those for double keep only the upper word, as on a GPU.
#include "machine.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

#pragma STDC FENV_ACCESS ON

union number {
  uint64_t bits;
  double f64;
  float f32;
  _Float16 f16;
};

double to_double(uint64_t bits, struct type type) {
  union number number = {bits};
  return type.bits == 64 ? number.f64 : type.bits == 32 ? (double)number.f32 : (double)number.f16;
}

uint64_t from_double(double value, struct type type) {
  union number number = {0};
  if (type.bits == 64)
    number.f64 = value;
  else if (type.bits == 32)
    number.f32 = (float)value;
  else
    number.f16 = (_Float16)value;
  return number.bits;
}

static double smallest_normal(struct type type) {
  return type.bits == 64 ? DBL_MIN : type.bits == 32 ? FLT_MIN : 0x1p-14;
}

static double flushed(double value, struct type type, int flags) {
  return flags & FLUSHES && fabs(value) < smallest_normal(type) ? copysign(0, value) : value;
}

static double float_input(const struct thread *thread, const struct instruction *instruction,
                          int index) {
  struct type type = instruction->source_type.bits ? instruction->source_type : instruction->type;
  return flushed(to_double(value_of(thread, &instruction->operands[index]), type), type,
                 instruction->flags);
}

static void set_float(struct thread *thread, const struct instruction *instruction, double value) {
  if (instruction->flags & SATURATES)
    value = value > 0 ? fmin(value, 1) : 0;
  uint64_t bits =
      from_double(flushed(value, instruction->type, instruction->flags), instruction->type);
  if (instruction->flags & APPROXIMATES && instruction->type.bits == 64 &&
      instruction->flags & FLUSHES)
    bits &= ~(uint64_t)UINT32_MAX;
  set(thread, &instruction->operands[0], bits);
}

uint64_t add_atomically(uint64_t a, uint64_t b, struct type type, enum space space) {
  int flags = type.bits == 32 && space == GLOBAL ? FLUSHES : 0;
  double sum = flushed(to_double(a, type), type, flags) + flushed(to_double(b, type), type, flags);
  return from_double(flushed(sum, type, flags), type);
}

static void begin_rounding(const struct instruction *instruction) {
  static const int modes[] = {
      [TOWARD_ZERO] = FE_TOWARDZERO, [DOWNWARD] = FE_DOWNWARD, [UPWARD] = FE_UPWARD};
  if (instruction->rounding != NEAREST)
    fesetround(modes[instruction->rounding]);
}

static void end_rounding(const struct instruction *instruction) {
  if (instruction->rounding != NEAREST)
    fesetround(FE_TONEAREST);
}

void compute_float(struct thread *thread, const struct instruction *instruction) {
  double a = float_input(thread, instruction, 1), b = float_input(thread, instruction, 2);
  begin_rounding(instruction);
  set_float(thread, instruction, instruction->opcode->on_floats(a, b));
  end_rounding(instruction);
}

static double add(double a, double b) { return a + b; }
static double subtract(double a, double b) { return a - b; }
static double multiply(double a, double b) { return a * b; }
static double divide(double a, double b) { return a / b; }
static double minimum(double a, double b) { return a == b ? (signbit(a) ? a : b) : fmin(a, b); }
static double maximum(double a, double b) { return a == b ? (signbit(a) ? b : a) : fmax(a, b); }
static double copy_sign(double a, double b) { return copysign(b, a); }

#define UNARY(name, expression) \
  static double name(double a, double unused) { return (void)unused, expression; }
UNARY(negate, -a)
UNARY(absolute, fabs(a))
UNARY(reciprocal, 1 / a)
UNARY(square_root, sqrt(a))
UNARY(reciprocal_root, 1 / sqrt(a))
UNARY(power_of_two, exp2(a))
UNARY(logarithm, log2(a))
UNARY(sine, sin(a))
UNARY(cosine, cos(a))

// Rounding twice would change the result of this one.
static void fused_multiply_add(struct thread *thread, const struct instruction *instruction) {
  double a = float_input(thread, instruction, 1), b = float_input(thread, instruction, 2);
  double c = float_input(thread, instruction, 3);
  begin_rounding(instruction);
  set_float(thread, instruction,
            instruction->type.bits == 32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c));
  end_rounding(instruction);
}

static void compare(struct thread *thread, const struct instruction *instruction) {
  double a = float_input(thread, instruction, 1), b = float_input(thread, instruction, 2);
  bool is_unordered = isunordered(a, b);
  bool truths[] = {
      [EQ] = a == b,
      [NE] = a < b || a > b,
      [LT] = isless(a, b),
      [LE] = a <= b,
      [GT] = isgreater(a, b),
      [GE] = a >= b,
      [EQU] = a == b || is_unordered,
      [NEU] = a != b,
      [LTU] = !(a >= b),
      [LEU] = !(a > b),
      [GTU] = !(a <= b),
      [GEU] = !(a < b),
      [NUM] = !is_unordered,
      [IS_NAN] = is_unordered,
  };
  if (instruction->variant >= COUNT_OF(truths))
    stop(thread, PTX_UNDEFINED, "unknown comparison");
  set_predicates(thread, instruction, truths[instruction->variant]);
}

static void classify(struct thread *thread, const struct instruction *instruction) {
  double a = float_input(thread, instruction, 1);
  bool is_subnormal = a != 0 && fabs(a) < smallest_normal(instruction->type);
  bool truths[] = {
      [FINITE] = isfinite(a),     [INFINITE] = isinf(a),
      [NUMBER] = !isnan(a),       [NOT_A_NUMBER] = isnan(a),
      [SUBNORMAL] = is_subnormal, [NORMAL] = isfinite(a) && !is_subnormal,
  };
  set(thread, &instruction->operands[0], truths[instruction->variant]);
}

// A long double holds any integer exactly, on the machines that CUDA has.
static uint64_t clamped(long double value, struct type type) {
  bool is_signed = type.kind == SIGNED;
  long double limit = ldexpl(1, type.bits - is_signed);
  value = fmaxl(fminl(value, limit - 1), is_signed ? -limit : 0);
  return is_signed ? (uint64_t)(int64_t)value : (uint64_t)value;
}

static uint64_t integer_for_nan(const struct instruction *instruction) {
  bool has_wide_side = instruction->source_type.bits == 64 || instruction->type.bits == 64;
  return has_wide_side ? UINT64_C(1) << (instruction->type.bits - 1) % 64 : 0;
}

static void convert_float(struct thread *thread, const struct instruction *instruction) {
  double value = float_input(thread, instruction, 1);
  if (instruction->flags & ROUNDS_TO_INTEGER)
    value = nearbyint(value);
  if (instruction->type.kind == FLOATING)
    set_float(thread, instruction, value);
  else
    set_result(thread, instruction,
               isnan(value) ? integer_for_nan(instruction) : clamped(value, instruction->type));
}

static void convert_integer(struct thread *thread, const struct instruction *instruction) {
  uint64_t bits = extend(value_of(thread, &instruction->operands[1]), instruction->source_type);
  if (instruction->type.kind != FLOATING && !(instruction->flags & SATURATES)) {
    set_result(thread, instruction, bits);
    return;
  }
  long double value =
      instruction->source_type.kind == SIGNED ? (long double)(int64_t)bits : (long double)bits;
  if (instruction->type.kind != FLOATING)
    set_result(thread, instruction, clamped(value, instruction->type));
  else
    set_float(thread, instruction,
              instruction->type.bits == 32 ? (double)(float)value : (double)value);
}

static void convert(struct thread *thread, const struct instruction *instruction) {
  begin_rounding(instruction);
  if (instruction->source_type.kind == FLOATING)
    convert_float(thread, instruction);
  else
    convert_integer(thread, instruction);
  end_rounding(instruction);
}

const struct opcode floating_opcodes[] = {
    {"cvt", convert},
    {"setp", compare},
    {"testp", classify},
    {"fma", fused_multiply_add},
    {"mad", fused_multiply_add},
    {"add", .on_floats = add},
    {"sub", .on_floats = subtract},
    {"mul", .on_floats = multiply},
    {"div", .on_floats = divide},
    {"min", .on_floats = minimum},
    {"max", .on_floats = maximum},
    {"neg", .on_floats = negate},
    {"abs", .on_floats = absolute},
    {"copysign", .on_floats = copy_sign},
    {"rcp", .on_floats = reciprocal},
    {"sqrt", .on_floats = square_root},
    {"rsqrt", .on_floats = reciprocal_root},
    {"ex2", .on_floats = power_of_two},
    {"lg2", .on_floats = logarithm},
    {"sin", .on_floats = sine},
    {"cos", .on_floats = cosine},
    {NULL},
};
