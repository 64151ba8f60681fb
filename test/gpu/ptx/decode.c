// Reads one instruction. Whatever the tables here lack is refused, so nothing is ignored unseen.
#include "machine.h"
#include "reader.h"

static const struct modifier {
  const char *name;
  enum variant variant;
  int flags;
  enum rounding rounding;
  int vector_width;
} modifiers[] = {
    // clang-format off
    {".eq", EQ}, {".ne", NE}, {".lt", LT}, {".le", LE}, {".gt", GT}, {".ge", GE},
    {".equ", EQU}, {".neu", NEU}, {".ltu", LTU}, {".leu", LEU}, {".gtu", GTU}, {".geu", GEU},
    {".num", NUM}, {".nan", IS_NAN},
    {".and", AND}, {".or", OR}, {".xor", XOR}, {".add", ADD}, {".min", MIN}, {".max", MAX},
    {".inc", INC}, {".dec", DEC}, {".exch", EXCH}, {".cas", CAS},
    {".lo", LOW}, {".hi", HIGH}, {".wide", WIDE}, {".l", LEFT}, {".r", RIGHT},
    {".idx", INDEX}, {".up", UP}, {".down", DOWN}, {".bfly", BUTTERFLY},
    {".finite", FINITE}, {".infinite", INFINITE}, {".number", NUMBER},
    {".notanumber", NOT_A_NUMBER}, {".normal", NORMAL}, {".subnormal", SUBNORMAL},

    {".rn"}, {".rz", .rounding = TOWARD_ZERO}, {".rm", .rounding = DOWNWARD}, {".rp", .rounding = UPWARD},
    {".rni", .flags = ROUNDS_TO_INTEGER},
    {".rzi", .flags = ROUNDS_TO_INTEGER, TOWARD_ZERO},
    {".rmi", .flags = ROUNDS_TO_INTEGER, DOWNWARD},
    {".rpi", .flags = ROUNDS_TO_INTEGER, UPWARD},
    {".ftz", .flags = FLUSHES}, {".sat", .flags = SATURATES},
    {".approx", .flags = APPROXIMATES}, {".full", .flags = APPROXIMATES},
    {".cc", .flags = SETS_CARRY}, {".wrap", .flags = WRAPS}, {".clamp"},

    {".volatile", .flags = IS_VOLATILE}, {".relaxed", .flags = IS_VOLATILE},
    {".nc", .flags = IS_NON_COHERENT}, {".to", .flags = FROM_GENERIC},
    {".v2", .vector_width = 2}, {".v4", .vector_width = 4},
    {".warp", .flags = IS_FOR_WARP},
    {".sync"}, {".aligned"}, {".uni"}, {".gl"}, {".gpu"}, {".sys"}, {".sc"}, {".acq_rel"},
    // clang-format on
};

bool find_type(const char *word, int length, struct type *type) {
  static const char letters[] = {[BITS] = 'b', [UNSIGNED] = 'u', [SIGNED] = 's', [FLOATING] = 'f'};
  if (spells(word, length, ".pred")) {
    *type = (struct type){PREDICATE, 1};
    return true;
  }
  if (length < 3 || word[0] != '.')
    return false;
  const char *letter = memchr(letters, word[1], sizeof letters);
  char *end;
  long bits = strtol(word + 2, &end, 10);
  if (!letter || end != word + length || bits > 64)
    return false;
  *type = (struct type){(enum type_kind)(letter - letters), (int)bits};
  return true;
}

bool find_space(const char *word, int length, enum space *space) {
  for (enum space each = GLOBAL; each <= PARAMETER; each++) {
    if (word[0] == '.' && spells(word + 1, length - 1, space_names[each])) {
      *space = each;
      return true;
    }
  }
  return false;
}

static void apply_modifier(struct reader *r, struct instruction *instruction, const char *word,
                           int length) {
  struct type *type = instruction->type.bits == 0 ? &instruction->type : &instruction->source_type;
  if (find_type(word, length, type) || find_space(word, length, &instruction->space))
    return;
  for (const struct modifier *modifier = modifiers; modifier != modifiers + COUNT_OF(modifiers);
       modifier++) {
    if (!spells(word, length, modifier->name))
      continue;
    if (modifier->variant != PLAIN)
      *(instruction->variant == PLAIN ? &instruction->variant : &instruction->second_variant) =
          modifier->variant;
    if (modifier->rounding != NEAREST)
      instruction->rounding = modifier->rounding;
    if (modifier->vector_width > 0)
      instruction->vector_width = modifier->vector_width;
    instruction->flags |= modifier->flags;
    return;
  }
  reject(r, "unknown modifier '%.*s'", length, word);
}

// An opcode may be in the tables twice, for integers and for floating-point numbers.
static void choose_opcode(struct reader *r, struct instruction *instruction, int length) {
  const struct opcode *tables[] = {integer_opcodes, floating_opcodes, memory_opcodes,
                                   control_opcodes};
  if (instruction->type.kind == FLOATING) {
    tables[0] = floating_opcodes;
    tables[1] = integer_opcodes;
  }
  for (size_t i = 0; i < COUNT_OF(tables); i++) {
    for (const struct opcode *opcode = tables[i]; opcode->name; opcode++) {
      if (!spells(r->token, length, opcode->name))
        continue;
      instruction->opcode = opcode;
      instruction->execute = opcode->on_integers ? compute_integer
                             : opcode->on_floats ? compute_float
                                                 : opcode->execute;
      return;
    }
  }
  reject(r, "unknown instruction '%.*s'", r->length, r->token);
}

static int part_length(const char *part, const char *end) {
  const char *dot = memchr(part + 1, '.', end - part - 1);
  return (int)((dot ? dot : end) - part);
}

static void read_opcode(struct reader *r, struct instruction *instruction) {
  if (r->length == 0)
    reject(r, "a function has no end");
  const char *end = r->token + r->length;
  int name_length = part_length(r->token, end);
  for (const char *part = r->token + name_length; part < end; part += part_length(part, end))
    apply_modifier(r, instruction, part, part_length(part, end));
  choose_opcode(r, instruction, name_length);
  advance(r);
}

// call (result), callee, (arguments), prototype;
static struct call *read_call(struct reader *r) {
  struct call *call = zeroed(sizeof *call);
  if (accept(r, "(")) {
    call->result = read_symbol(r);
    expect(r, ")");
    expect(r, ",");
  }
  call->callee = read_operand(r);
  if (accept(r, ",") && accept(r, "(")) {
    while (!accept(r, ")")) {
      struct symbol *argument = read_symbol(r);
      APPEND(call->arguments, call->argument_count, argument);
      accept(r, ",");
    }
  }
  skip_statement(r);
  return call;
}

static void add_operand(struct reader *r, struct instruction *instruction) {
  if (instruction->operand_count == MOST_OPERANDS)
    reject(r, "too many operands");
  instruction->operands[instruction->operand_count++] = read_operand(r);
}

static void read_operands(struct reader *r, struct instruction *instruction) {
  while (!accept(r, ";")) {
    if (accept(r, "{")) {
      do
        add_operand(r, instruction);
      while (accept(r, ","));
      expect(r, "}");
    } else if (accept(r, "[")) {
      add_operand(r, instruction);
      expect(r, "]");
    } else {
      add_operand(r, instruction);
    }
    if (accept(r, "|"))
      instruction->second_result = read_operand(r);
    if (instruction->first_operand_width == 0)
      instruction->first_operand_width = instruction->operand_count;
    accept(r, ",");
  }
}

// These are valid PTX, made of parts that mean something elsewhere.
static void refuse_missing_forms(struct reader *r, const struct instruction *instruction) {
  const char *name = instruction->opcode->name;
  if (instruction->flags & SATURATES && instruction->type.kind != FLOATING &&
      strcmp(name, "cvt") != 0)
    reject(r, "the interpreter lacks integer arithmetic that saturates");
  if (strncmp(name, "bar", 3) != 0)
    return;
  const struct operand *first = instruction->operands;
  bool is_whole_warp =
      first->register_number == ZERO_REGISTER && (uint32_t)first->constant == UINT32_MAX;
  if (instruction->flags & IS_FOR_WARP ? !is_whole_warp : instruction->operand_count > 1)
    reject(r, "the interpreter lacks barriers for a part of a warp or of a block");
}

struct instruction read_instruction(struct reader *r) {
  struct instruction instruction = {.guard = {.constant = 1},
                                    .second_result = {SINK_REGISTER},
                                    .vector_width = 1,
                                    .text = r->token};
  if (accept(r, "@"))
    instruction.guard = read_operand(r);
  read_opcode(r, &instruction);
  if (strcmp(instruction.opcode->name, "call") == 0)
    instruction.call = read_call(r);
  else
    read_operands(r, &instruction);
  refuse_missing_forms(r, &instruction);
  return instruction;
}
