// Reads the declarations and the functions of a module.
#include "reader.h"

// Before PTX 8.1.
enum { MOST_PARAMETER_BYTES = 4352 };

static bool accept_space(struct reader *r, enum space *space) {
  bool is_space = find_space(r->token, r->length, space);
  if (is_space)
    advance(r);
  return is_space;
}

// Reads what stands between a variable's space and its name. What follows .ptr describes a
// pointer's target.
static struct type read_attributes(struct reader *r, size_t *alignment) {
  struct type type = {0};
  bool is_of_target = false;
  for (enum space ignored; *r->token == '.';) {
    if (accept(r, ".align")) {
      size_t bytes = read_number(r);
      *alignment = is_of_target ? *alignment : bytes;
    } else if (accept(r, ".ptr")) {
      is_of_target = true;
    } else if (find_type(r->token, r->length, &type)) {
      advance(r);
    } else if (!accept_space(r, &ignored)) {
      reject(r, "unknown attribute '%.*s'", r->length, r->token);
    }
  }
  if (*alignment == 0)
    *alignment = round_up(type.bits, 8) / 8;
  if (type.bits == 0)
    reject(r, "a declaration has no type");
  return type;
}

static struct symbol *read_variable(struct reader *r, enum space space) {
  size_t alignment = 0;
  struct type type = read_attributes(r, &alignment);
  struct symbol *variable = r->function ? declare(r, VARIABLE) : read_file_symbol(r, VARIABLE);
  variable->space = space;
  variable->type = type;
  variable->alignment = alignment;
  variable->size = type.bits / 8;
  while (accept(r, "[")) {
    variable->size *= is_at(r, "]") ? 0 : read_number(r);
    expect(r, "]");
  }
  return variable;
}

// One byte of an address is written as 0xFF00(address).
static void read_initializer(struct reader *r, struct symbol *variable) {
  struct initializer element = {read_operand(r), variable->type.bits / 8, 0};
  if (accept(r, "(")) {
    element.shift = __builtin_ctzll(element.value.constant);
    element.value = read_operand(r);
    expect(r, ")");
  }
  APPEND(variable->initializers, variable->initializer_count, element);
}

static void read_static_variable(struct reader *r, enum space space, enum linkage linkage) {
  struct symbol *variable = read_variable(r, space);
  variable->linkage = linkage;
  variable->is_defined = linkage != EXTERNAL;
  if (accept(r, "=")) {
    bool is_list = accept(r, "{");
    do
      read_initializer(r, variable);
    while (is_list && accept(r, ","));
    if (is_list)
      expect(r, "}");
  }
  expect(r, ";");
}

static struct symbol *read_frame_variable(struct reader *r, enum space space) {
  struct ptx_function *function = r->function;
  struct symbol *variable = read_variable(r, space);
  variable->is_defined = variable->is_in_frame = true;
  variable->value = round_up(r->frame_bytes, variable->alignment);
  r->frame_bytes = variable->value + variable->size;
  if (r->frame_bytes > function->frame_bytes)
    function->frame_bytes = r->frame_bytes;
  if (space == LOCAL)
    function->local_bytes += variable->size;
  return variable;
}

static struct symbol *read_parameter(struct reader *r) {
  struct ptx_function *function = r->function;
  expect(r, ".param");
  if (!function->is_kernel)
    return read_frame_variable(r, PARAMETER);
  struct symbol *parameter = read_variable(r, PARAMETER);
  size_t offset = round_up(function->parameter_bytes, parameter->alignment);
  parameter->is_defined = true;
  parameter->value = KERNEL_PARAMETERS_START + offset;
  function->parameter_bytes = offset + parameter->size;
  if (function->parameter_bytes > MOST_PARAMETER_BYTES)
    reject(r, "the parameters of %s take more than %d bytes", function->name, MOST_PARAMETER_BYTES);
  return parameter;
}

static void read_registers(struct reader *r) {
  size_t alignment = 0;
  struct type type = read_attributes(r, &alignment);
  do {
    struct symbol *registers = declare(r, REGISTERS);
    registers->type = type;
    registers->size = 1;
    if (accept(r, "<")) {
      registers->size = read_number(r);
      expect(r, ">");
    }
    registers->value = r->function->register_count;
    r->function->register_count += registers->size;
  } while (accept(r, ","));
  expect(r, ";");
}

static void read_label(struct reader *r) {
  struct symbol *label = read_symbol(r);
  if (label->is_defined)
    reject(r, "'%s' is defined twice", label->name);
  label->is_defined = true;
  label->value = r->function->instruction_count;
  expect(r, ":");
  if (accept(r, ".callprototype")) {
    skip_statement(r);
  } else if (accept(r, ".branchtargets")) {
    label->kind = BRANCH_TABLE;
    do {
      struct symbol *target = read_symbol(r);
      APPEND(label->labels, label->size, target);
    } while (accept(r, ","));
    expect(r, ";");
  }
}

static void read_local_declaration(struct reader *r, enum space space) {
  if (space == LOCAL || space == PARAMETER) {
    read_frame_variable(r, space);
    expect(r, ";");
  } else {
    read_static_variable(r, space, INTERNAL);
  }
}

// PTX has no atomics on bytes. LLVM loads the word plainly, changes a part, and tries to swap it
// in.
static void find_update_of_part(struct ptx_function *function) {
  enum { MOST_BETWEEN = 16 };
  size_t last = function->instruction_count - 1;
  struct instruction *swap = &function->instructions[last];
  if (swap->variant != CAS || swap->type.bits != 32)
    return;
  for (size_t distance = 1; distance <= last && distance <= MOST_BETWEEN; distance++) {
    struct instruction *load = swap - distance;
    const struct operand *from = &load->operands[1], *to = &swap->operands[1];
    bool is_plain_load = strcmp(load->opcode->name, "ld") == 0 && load->flags == 0;
    if (is_plain_load && from->register_number == to->register_number &&
        from->constant == to->constant && from->symbol == to->symbol) {
      load->flags |= IS_FOR_PART_OF_WORD;
      swap->flags |= IS_FOR_PART_OF_WORD;
      return;
    }
  }
}

static void read_block(struct reader *r) {
  const struct symbol *last = r->module->symbols;
  size_t frame_bytes = r->frame_bytes;
  expect(r, "{");
  for (enum space space; !accept(r, "}");) {
    if (is_at(r, "{")) {
      read_block(r);
    } else if (accept(r, ".reg")) {
      read_registers(r);
    } else if (accept(r, ".pragma")) {
      skip_statement(r);
    } else if (accept_space(r, &space)) {
      read_local_declaration(r, space);
    } else if (is_at_label(r)) {
      read_label(r);
    } else {
      struct instruction instruction = read_instruction(r);
      APPEND(r->function->instructions, r->function->instruction_count, instruction);
      find_update_of_part(r->function);
    }
  }
  close_scope(r, last, true);
  r->frame_bytes = frame_bytes;
}

static void read_signature(struct reader *r) {
  struct ptx_function *function = r->function;
  if (accept(r, "(")) {
    while (!accept(r, ")")) {
      struct symbol *parameter = read_parameter(r);
      APPEND(function->parameters, function->parameter_count, parameter);
      accept(r, ",");
    }
  }
  // Hints, such as .maxntid and .noreturn.
  while (r->length > 0 && !is_at(r, "{") && !is_at(r, ";"))
    advance(r);
}

static void read_function(struct reader *r, bool is_kernel, enum linkage linkage) {
  struct ptx_function *function = r->function = zeroed(sizeof *function);
  *function = (struct ptx_function){
      .module = r->module, .is_kernel = is_kernel, .register_count = FIRST_REGISTER};
  r->frame_bytes = 0;
  if (accept(r, "(")) {
    function->result = read_parameter(r);
    expect(r, ")");
  }
  struct symbol *symbol = read_file_symbol(r, FUNCTION);
  const struct symbol *last = r->module->symbols;
  function->name = symbol->name;
  symbol->linkage = linkage;
  read_signature(r);
  if (!accept(r, ";")) {
    symbol->is_defined = true;
    read_block(r);
  }
  if (function->instructions || !symbol->function)
    symbol->function = function;
  close_scope(r, last, false);
  if (function->result)
    function->result->is_in_scope = false;
  r->function = NULL;
}

static enum linkage read_linkage(struct reader *r) {
  if (accept(r, ".extern"))
    return EXTERNAL;
  return accept(r, ".visible") || accept(r, ".weak") || accept(r, ".common") ? VISIBLE : INTERNAL;
}

static void read_definition(struct reader *r) {
  enum linkage linkage = read_linkage(r);
  enum space space;
  if (accept(r, ".entry"))
    read_function(r, true, linkage);
  else if (accept(r, ".func"))
    read_function(r, false, linkage);
  else if (accept_space(r, &space))
    read_static_variable(r, space, linkage);
  else
    reject(r, "unknown directive '%.*s'", r->length, r->token);
}

static void read_files(struct reader *r) {
  for (advance(r); r->length > 0;) {
    if (accept(r, ".version")) {
      // Another file starts, with names of its own.
      close_scope(r, NULL, false);
      advance(r);
    } else if (accept(r, ".target") || accept(r, ".address_size")) {
      advance(r);
    } else {
      read_definition(r);
    }
  }
}

struct ptx_module *ptx_load(const char *text, char *log) {
  static struct reader reader;
  struct ptx_module *module = zeroed(sizeof *module);
  module->text = strdup(text);
  reader = (struct reader){.module = module, .token = module->text, .log = log};
  if (setjmp(reader.failure))
    return NULL;
  read_files(&reader);
  link_module(&reader);
  return reader.module;
}
