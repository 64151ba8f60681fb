// The parts that turn text into a module.
#ifndef READER_H
#define READER_H

#include "program.h"

#include <setjmp.h>

enum { BUCKETS = 1 << 12 };

struct reader {
  struct ptx_module *module;
  // The current token is empty at the end of the text.
  const char *token;
  int length;
  char *log;
  jmp_buf failure;

  struct symbol *buckets[BUCKETS];
  struct ptx_function *function; // null between functions
  size_t frame_bytes;            // of the variables that are in scope
};

// scan.c

__attribute__((format(printf, 2, 3))) _Noreturn void reject(struct reader *r, const char *format,
                                                            ...);
void advance(struct reader *r);
bool is_at(const struct reader *r, const char *token);
bool is_at_number(const struct reader *r);
bool is_at_label(const struct reader *r);
bool accept(struct reader *r, const char *token);
void expect(struct reader *r, const char *token);
void skip_statement(struct reader *r);
// A floating-point number is written as its bits.
uint64_t read_number(struct reader *r);

// symbols.c

// Finds or declares the name that is the current token, and passes it.
struct symbol *declare(struct reader *r, enum symbol_kind kind);
struct symbol *read_file_symbol(struct reader *r, enum symbol_kind kind);
struct symbol *read_symbol(struct reader *r);
struct operand read_operand(struct reader *r);
// Hides the symbols that were declared after one. Labels stay until their function ends.
void close_scope(struct reader *r, const struct symbol *last, bool keeps_labels);

// decode.c

// These take a modifier with its dot.
bool find_type(const char *word, int length, struct type *type);
bool find_space(const char *word, int length, enum space *space);
struct instruction read_instruction(struct reader *r);

// link.c

void link_module(struct reader *r);

static inline bool spells(const char *word, int length, const char *name) {
  return strncmp(word, name, length) == 0 && name[length] == '\0';
}

#endif
