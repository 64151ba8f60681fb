// The names that are in scope, and the operands that are made of them.
#include "machine.h"
#include "reader.h"

#include <ctype.h>

static struct symbol **bucket_of(struct reader *r, const char *name, int length) {
  uint32_t hash = 0;
  for (int i = 0; i < length; i++)
    hash = hash * 31 + name[i];
  return &r->buckets[hash % BUCKETS];
}

static struct symbol *look_up(struct reader *r, const char *name, int length) {
  for (struct symbol **link = bucket_of(r, name, length); *link;) {
    struct symbol *symbol = *link;
    if (!symbol->is_in_scope)
      *link = symbol->next_in_bucket;
    else if (spells(name, length, symbol->name))
      return symbol;
    else
      link = &symbol->next_in_bucket;
  }
  return NULL;
}

struct symbol *declare(struct reader *r, enum symbol_kind kind) {
  if (!isalpha(*r->token) && (r->length == 0 || !strchr("_$%", *r->token)))
    reject(r, "expected a name before '%.*s'", r->length, r->token);
  struct symbol **bucket = bucket_of(r, r->token, r->length), *symbol = zeroed(sizeof *symbol);
  *symbol = (struct symbol){*bucket, r->module->symbols, strndup(r->token, r->length), kind,
                            .is_in_scope = true};
  *bucket = r->module->symbols = symbol;
  advance(r);
  return symbol;
}

struct symbol *read_file_symbol(struct reader *r, enum symbol_kind kind) {
  struct symbol *symbol = look_up(r, r->token, r->length);
  if (!symbol)
    return declare(r, kind);
  advance(r);
  return symbol;
}

// Only a label may be used before it is declared.
struct symbol *read_symbol(struct reader *r) { return read_file_symbol(r, LABEL); }

void close_scope(struct reader *r, const struct symbol *last, bool keeps_labels) {
  for (struct symbol *symbol = r->module->symbols; symbol != last; symbol = symbol->next_in_module)
    symbol->is_in_scope &= keeps_labels && symbol->kind == LABEL;
}

// Finds the current token as a register: one with a name of its own, or one of a range such as
// %r<8>.
static bool find_register(struct reader *r, struct operand *operand) {
  const struct symbol *symbol = look_up(r, r->token, r->length);
  size_t index = 0;
  if (!symbol) {
    int stem = r->length;
    while (stem > 0 && isdigit(r->token[stem - 1]))
      stem--;
    symbol = look_up(r, r->token, stem);
    index = strtoul(r->token + stem, NULL, 10);
  }
  if (!symbol || symbol->kind != REGISTERS || index >= symbol->size)
    return false;
  operand->register_number = (uint32_t)(symbol->value + index);
  operand->is_narrow = symbol->type.bits == 32;
  return true;
}

static void read_name(struct reader *r, struct operand *operand) {
  if (find_register(r, operand)) {
    advance(r);
    return;
  }
  for (size_t i = 0; i < SPECIAL_REGISTER_COUNT; i++) {
    if (is_at(r, special_registers[i])) {
      operand->symbol = read_file_symbol(r, SPECIAL_REGISTER);
      operand->symbol->is_defined = true;
      operand->symbol->value = i;
      return;
    }
  }
  operand->symbol = read_symbol(r);
  if (operand->symbol->is_in_frame)
    operand->register_number = FRAME_REGISTER;
}

struct operand read_operand(struct reader *r) {
  struct operand operand = {.is_negated = accept(r, "!")};
  if (is_at_number(r)) {
    operand.constant = read_number(r);
  } else if (accept(r, "_")) {
    operand.register_number = SINK_REGISTER;
  } else if (accept(r, "generic")) {
    expect(r, "(");
    read_name(r, &operand);
    expect(r, ")");
  } else {
    read_name(r, &operand);
  }
  if (accept(r, "+") || is_at(r, "-"))
    operand.constant += read_number(r);
  return operand;
}
