/* scanf and its kin, whose conversions with an m return new memory. */
#include "managed_library.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct scan_conversion {
  bool takes_argument, is_counted, allocates;
  long position; /* the n of %n$, or 0 */
};

/* Reads what follows a percent sign, and returns the rest of the format. */
static const char *read_scan_conversion(const char *format, struct scan_conversion *conversion) {
  size_t digits = strspn(format, "0123456789");
  conversion->position = format[digits] == '$' ? strtol(format, NULL, 10) : 0;
  size_t modifiers = strspn(format, "0123456789$*'ImhlLqjztw");
  const char *letter = format + modifiers;
  conversion->allocates = memchr(format, 'm', modifiers) != NULL;
  conversion->takes_argument = *letter && *letter != '%' && !memchr(format, '*', modifiers);
  conversion->is_counted = conversion->takes_argument && *letter != 'n';
  if (*letter == '[') {
    /* A bracket that comes first is a member of the set. */
    letter += letter[1] == '^' ? 2 : 1;
    letter += *letter == ']';
    letter += strcspn(letter, "]");
  }
  return *letter ? letter + 1 : letter;
}

/* Every argument of scanf is a pointer. The first has the position 1. */
static void **scan_argument(va_list arguments, long position) {
  va_list rest;
  va_copy(rest, arguments);
  void *argument = NULL;
  for (long i = 0; i < position; i++)
    argument = va_arg(rest, void *);
  va_end(rest);
  return (void **)argument;
}

/* Moves the blocks of the conversions that succeeded, which are the first ones. */
static void move_scanned(const char *format, va_list arguments, int assigned) {
  long taken = 0;
  for (format = strchr(format, '%'); format && assigned > 0; format = strchr(format, '%')) {
    struct scan_conversion conversion;
    format = read_scan_conversion(format + 1, &conversion);
    taken += conversion.takes_argument;
    assigned -= conversion.is_counted;
    if (conversion.is_counted && conversion.allocates) {
      void **block = scan_argument(arguments, conversion.position ? conversion.position : taken);
      *block = move_to_managed(*block);
    }
  }
}

static int scan_stream(FILE *stream, const char *format, va_list arguments) {
  va_list consumed;
  va_copy(consumed, arguments);
  int assigned = vfscanf(stream, format, consumed);
  va_end(consumed);
  move_scanned(format, arguments, assigned);
  return assigned;
}

static int scan_text(const char *text, const char *format, va_list arguments) {
  va_list consumed;
  va_copy(consumed, arguments);
  int assigned = vsscanf(text, format, consumed);
  va_end(consumed);
  move_scanned(format, arguments, assigned);
  return assigned;
}

REPLACEMENT int accgo1_managed_vscanf(const char *format, va_list arguments) {
  return scan_stream(stdin, format, arguments);
}

REPLACEMENT int accgo1_managed_vfscanf(FILE *stream, const char *format, va_list arguments) {
  return scan_stream(stream, format, arguments);
}

REPLACEMENT int accgo1_managed_vsscanf(const char *text, const char *format, va_list arguments) {
  return scan_text(text, format, arguments);
}

REPLACEMENT int accgo1_managed_scanf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int assigned = scan_stream(stdin, format, arguments);
  va_end(arguments);
  return assigned;
}

REPLACEMENT int accgo1_managed_fscanf(FILE *stream, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int assigned = scan_stream(stream, format, arguments);
  va_end(arguments);
  return assigned;
}

REPLACEMENT int accgo1_managed_sscanf(const char *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int assigned = scan_text(text, format, arguments);
  va_end(arguments);
  return assigned;
}
