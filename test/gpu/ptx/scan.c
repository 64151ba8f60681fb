// Cuts PTX into tokens. An opcode and its modifiers are one.
#include "reader.h"

#include <ctype.h>
#include <stdarg.h>

void reject(struct reader *r, const char *format, ...) {
  int line = 1;
  for (const char *at = r->module->text; at < r->token; at++)
    line += *at == '\n';
  int length = *r->token ? snprintf(r->log, PTX_LOG_BYTES, "line %d: ", line) : 0;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(r->log + length, PTX_LOG_BYTES - length, format, arguments);
  va_end(arguments);
  longjmp(r->failure, 1);
}

static const char *skip_blanks(const char *at) {
  for (;;) {
    if (isspace(*at))
      at++;
    else if (at[0] == '/' && at[1] == '/')
      at += strcspn(at, "\n");
    else
      return at;
  }
}

static bool is_in_word(char c) {
  return isalnum(c) || c == '_' || c == '$' || c == '%' || c == '.';
}

void advance(struct reader *r) {
  const char *start = skip_blanks(r->token + r->length), *end = start;
  while (is_in_word(*end))
    end++;
  if (end == start && *end)
    end++;
  r->token = start;
  r->length = (int)(end - start);
}

bool is_at(const struct reader *r, const char *token) { return spells(r->token, r->length, token); }

bool is_at_number(const struct reader *r) { return isdigit(*r->token) || *r->token == '-'; }

bool is_at_label(const struct reader *r) { return *skip_blanks(r->token + r->length) == ':'; }

bool accept(struct reader *r, const char *token) {
  bool is_there = is_at(r, token);
  if (is_there)
    advance(r);
  return is_there;
}

void expect(struct reader *r, const char *token) {
  if (!accept(r, token))
    reject(r, "expected '%s' before '%.*s'", token, r->length, r->token);
}

void skip_statement(struct reader *r) {
  while (r->length > 0 && !is_at(r, ";"))
    advance(r);
  expect(r, ";");
}

uint64_t read_number(struct reader *r) {
  bool is_negative = accept(r, "-");
  const char *digits = r->token;
  if (!isdigit(*digits))
    reject(r, "expected a number before '%.*s'", r->length, r->token);
  bool is_floating = digits[0] == '0' && r->length > 2 && strchr("fFdD", digits[1]);
  char *end;
  uint64_t value = is_floating ? strtoull(digits + 2, &end, 16) : strtoull(digits, &end, 0);
  if (end + (*end == 'U') != digits + r->length)
    reject(r, "the interpreter cannot read the number '%.*s'", r->length, digits);
  advance(r);
  return is_negative ? -value : value;
}
