// The instructions on integers, bits and predicates.
#include "machine.h"

void compute_integer(struct thread *thread, const struct instruction *instruction) {
  struct integers x = {input(thread, instruction, 1),
                       input(thread, instruction, 2),
                       input(thread, instruction, 3),
                       input(thread, instruction, 4),
                       instruction->type,
                       (uint32_t)value_of(thread, &instruction->operands[2])};
  set_result(thread, instruction, instruction->opcode->on_integers(&x));
}

static bool is_less(uint64_t a, uint64_t b, struct type type) {
  return type.kind == SIGNED ? (int64_t)a < (int64_t)b : a < b;
}

static uint64_t low_bits(unsigned count) {
  return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static uint64_t bitwise_and(const struct integers *x) { return x->a & x->b; }
static uint64_t bitwise_or(const struct integers *x) { return x->a | x->b; }
static uint64_t bitwise_xor(const struct integers *x) { return x->a ^ x->b; }
static uint64_t bitwise_not(const struct integers *x) { return ~x->a; }
static uint64_t negate(const struct integers *x) { return -x->a; }
static uint64_t absolute(const struct integers *x) { return (int64_t)x->a < 0 ? -x->a : x->a; }
static uint64_t minimum(const struct integers *x) {
  return is_less(x->a, x->b, x->type) ? x->a : x->b;
}
static uint64_t maximum(const struct integers *x) {
  return is_less(x->a, x->b, x->type) ? x->b : x->a;
}
static uint64_t choose(const struct integers *x) { return x->c & 1 ? x->a : x->b; }
static uint64_t count_ones(const struct integers *x) { return __builtin_popcountll(x->a); }

static uint64_t count_leading_zeros(const struct integers *x) {
  return x->a ? __builtin_clzll(x->a) - (64 - x->type.bits) : x->type.bits;
}

static uint64_t reverse_bits(const struct integers *x) {
  return __builtin_bitreverse64(x->a) >> (64 - x->type.bits);
}

// A GPU does not trap when it divides by zero.
static uint64_t divide(const struct integers *x) {
  if (x->b == 0)
    return UINT64_MAX;
  if (x->type.kind != SIGNED)
    return x->a / x->b;
  return x->b == UINT64_MAX ? -x->a : (uint64_t)((int64_t)x->a / (int64_t)x->b);
}

static uint64_t modulo(const struct integers *x) { return x->a - divide(x) * x->b; }

static uint64_t shift_left(const struct integers *x) {
  return x->shift < 64 ? x->a << x->shift : 0;
}

static uint64_t shift_right(const struct integers *x) {
  uint32_t count = x->shift;
  if (x->type.kind == SIGNED)
    return (int64_t)x->a >> (count < 64 ? count : 63);
  return count < 64 ? x->a >> count : 0;
}

static uint64_t extract_field(const struct integers *x) {
  unsigned start = x->b & 0xff, length = x->c & 0xff;
  if (length == 0)
    return 0;
  uint64_t field = shift_right(&(struct integers){x->a, .type = x->type, .shift = start});
  return extend(field, (struct type){x->type.kind, length < 64 ? (int)length : 64});
}

static uint64_t insert_field(const struct integers *x) {
  unsigned start = x->c & 0xff;
  if (start >= 64)
    return x->b;
  uint64_t mask = low_bits(x->d & 0xff) << start;
  return (x->b & ~mask) | (x->a << start & mask);
}

static uint64_t permute_bytes(const struct integers *x) {
  uint64_t bytes = x->b << 32 | x->a, result = 0;
  for (int i = 0; i < 4; i++) {
    uint64_t selector = x->c >> 4 * i, byte = bytes >> 8 * (selector & 7) & 0xff;
    bool replicates_sign = selector & 8;
    result |= (replicates_sign ? (byte >> 7) * 0xff : byte) << 8 * i;
  }
  return result;
}

static void funnel_shift(struct thread *thread, const struct instruction *instruction) {
  uint64_t pair = input(thread, instruction, 2) << 32 | input(thread, instruction, 1);
  uint64_t count = input(thread, instruction, 3);
  count = instruction->flags & WRAPS ? count % 32 : count < 32 ? count : 32;
  set_result(thread, instruction,
             instruction->variant == LEFT ? pair << count >> 32 : pair >> count);
}

// Sets the result to a + b + extra, where extra may be negative. The carry is a borrow after a
// subtraction.
static void set_sum(struct thread *thread, const struct instruction *instruction, __int128 a,
                    __int128 b, int extra) {
  __int128 sum = a + b + extra;
  if (instruction->flags & SETS_CARRY)
    thread->carry = sum >> instruction->type.bits != 0;
  set_result(thread, instruction, (uint64_t)sum);
}

static __int128 unsigned_input(const struct thread *thread, const struct instruction *instruction,
                               int index) {
  return input(thread, instruction, index) & low_bits(instruction->type.bits);
}

static void add(struct thread *thread, const struct instruction *instruction) {
  set_sum(thread, instruction, unsigned_input(thread, instruction, 1),
          unsigned_input(thread, instruction, 2), 0);
}

static void add_with_carry(struct thread *thread, const struct instruction *instruction) {
  set_sum(thread, instruction, unsigned_input(thread, instruction, 1),
          unsigned_input(thread, instruction, 2), thread->carry);
}

static void subtract(struct thread *thread, const struct instruction *instruction) {
  set_sum(thread, instruction, unsigned_input(thread, instruction, 1),
          -unsigned_input(thread, instruction, 2), 0);
}

static void subtract_with_borrow(struct thread *thread, const struct instruction *instruction) {
  set_sum(thread, instruction, unsigned_input(thread, instruction, 1),
          -unsigned_input(thread, instruction, 2), -thread->carry);
}

// A mul has no third input, which then reads as zero.
static void multiply_and_add_carry(struct thread *thread, const struct instruction *instruction,
                                   bool carry) {
  struct type type = instruction->type;
  uint64_t a = input(thread, instruction, 1), b = input(thread, instruction, 2);
  unsigned __int128 product = (unsigned __int128)a * b;
  if (type.kind == SIGNED)
    product = (__int128)(int64_t)a * (int64_t)b;
  if (instruction->variant == WIDE) {
    uint64_t sum = (uint64_t)product + value_of(thread, &instruction->operands[3]);
    set(thread, &instruction->operands[0], extend(sum, (struct type){type.kind, 2 * type.bits}));
    return;
  }
  uint64_t half = (uint64_t)(instruction->variant == HIGH ? product >> type.bits : product) &
                  low_bits(type.bits);
  set_sum(thread, instruction, half, unsigned_input(thread, instruction, 3), carry);
}

static void multiply(struct thread *thread, const struct instruction *instruction) {
  multiply_and_add_carry(thread, instruction, false);
}

static void multiply_with_carry(struct thread *thread, const struct instruction *instruction) {
  multiply_and_add_carry(thread, instruction, thread->carry);
}

static bool combine_truths(enum variant operation, bool a, bool b) {
  switch (operation) {
  case AND:
    return a && b;
  case OR:
    return a || b;
  case XOR:
    return a != b;
  default:
    return a;
  }
}

void set_predicates(struct thread *thread, const struct instruction *instruction, bool truth) {
  bool other = truth_of(thread, &instruction->operands[3]);
  set(thread, &instruction->operands[0], combine_truths(instruction->second_variant, truth, other));
  set(thread, &instruction->second_result,
      combine_truths(instruction->second_variant, !truth, other));
}

static void compare(struct thread *thread, const struct instruction *instruction) {
  uint64_t a = input(thread, instruction, 1), b = input(thread, instruction, 2);
  bool less = is_less(a, b, instruction->type);
  bool truths[] = {[EQ] = a == b,         [NE] = a != b,          [LT] = less,
                   [LE] = less || a == b, [GT] = !less && a != b, [GE] = !less};
  if (instruction->variant >= COUNT_OF(truths))
    stop(thread, PTX_UNDEFINED, "unknown comparison");
  set_predicates(thread, instruction, truths[instruction->variant]);
}

const char *const special_registers[] = {
    "%tid.x",   "%tid.y",   "%tid.z",    "%ntid.x",   "%ntid.y",   "%ntid.z", "%ctaid.x",
    "%ctaid.y", "%ctaid.z", "%nctaid.x", "%nctaid.y", "%nctaid.z", "%laneid"};

static unsigned coordinate(unsigned index, const unsigned *sizes, uint64_t axis) {
  for (uint64_t i = 0; i < axis; i++)
    index /= sizes[i];
  return index % sizes[axis];
}

static uint64_t special_register(const struct thread *thread, uint64_t number) {
  const struct ptx_launch *launch = grid.launch;
  uint64_t axis = number % 3;
  switch (number / 3) {
  case 0:
    return coordinate(thread->index, launch->threads, axis);
  case 1:
    return launch->threads[axis];
  case 2:
    return coordinate(grid.block, launch->blocks, axis);
  case 3:
    return launch->blocks[axis];
  default:
    return thread->index % WARP_SIZE;
  }
}

// With a vector on one side, it packs or unpacks.
static void move(struct thread *thread, const struct instruction *instruction) {
  unsigned results = instruction->first_operand_width,
           sources = instruction->operand_count - results;
  unsigned bits = instruction->type.bits;
  const struct operand *source = &instruction->operands[results];
  uint64_t value = value_of(thread, source);
  if (source->symbol && source->symbol->kind == SPECIAL_REGISTER)
    value = special_register(thread, value);
  for (unsigned i = 1; i < sources; i++) {
    unsigned start = bits / sources * i % 64;
    value = (value & low_bits(start)) | value_of(thread, source + i) << start;
  }
  if (results == 1) {
    set_result(thread, instruction, value);
    return;
  }
  for (unsigned i = 0; i < results; i++) {
    unsigned start = bits / results * i % 64;
    set(thread, &instruction->operands[i], value >> start & low_bits(bits / results));
  }
}

const struct opcode integer_opcodes[] = {
    {"mov", move},
    {"add", add},
    {"addc", add_with_carry},
    {"sub", subtract},
    {"subc", subtract_with_borrow},
    {"mul", multiply},
    {"mad", multiply},
    {"madc", multiply_with_carry},
    {"setp", compare},
    {"shf", funnel_shift},
    {"selp", .on_integers = choose},
    {"div", .on_integers = divide},
    {"rem", .on_integers = modulo},
    {"neg", .on_integers = negate},
    {"abs", .on_integers = absolute},
    {"min", .on_integers = minimum},
    {"max", .on_integers = maximum},
    {"and", .on_integers = bitwise_and},
    {"or", .on_integers = bitwise_or},
    {"xor", .on_integers = bitwise_xor},
    {"not", .on_integers = bitwise_not},
    {"shl", .on_integers = shift_left},
    {"shr", .on_integers = shift_right},
    {"bfe", .on_integers = extract_field},
    {"bfi", .on_integers = insert_field},
    {"prmt", .on_integers = permute_bytes},
    {"popc", .on_integers = count_ones},
    {"clz", .on_integers = count_leading_zeros},
    {"brev", .on_integers = reverse_bits},
    {NULL},
};
