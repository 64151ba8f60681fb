// The functions that the driver supplies to kernels.
#include "machine.h"

enum { MOST_PRINTED_VALUES = 32 };

// The caller frees it.
static char *load_string(struct thread *thread, uint64_t address) {
  char *text = NULL;
  size_t length = 0;
  do {
    char next = (char)load_generic(thread, address + length, 1);
    APPEND(text, length, next);
  } while (text[length - 1]);
  return text;
}

// The buffer of values that vprintf is given, each aligned to its size.
struct values {
  struct thread *thread;
  uint64_t next;
  int count;
};

static uint64_t next_value(struct values *values, size_t size) {
  if (++values->count > MOST_PRINTED_VALUES)
    stop(values->thread, PTX_UNDEFINED, "printf is given more than %d values", MOST_PRINTED_VALUES);
  values->next = round_up(values->next, size) + size;
  return load_generic(values->thread, values->next - size, size);
}

static void print_value(struct values *values, const char *format, char letter, bool is_long) {
  if (strchr("aAeEfgG", letter)) {
    printf(format, to_double(next_value(values, 8), (struct type){FLOATING, 64}));
  } else if (letter == 's') {
    uint64_t address = next_value(values, 8);
    char *text = address ? load_string(values->thread, address) : NULL;
    printf(format, text ? text : "(null)");
    free(text);
  } else if (letter == 'p' || is_long) {
    printf(format, next_value(values, 8));
  } else {
    printf(format, (int)next_value(values, 4));
  }
}

// Prints the conversion that starts at a percent sign, and returns its end. The driver knows fewer
// than C does.
static const char *print_conversion(struct values *values, const char *start) {
  char format[64] = "%";
  size_t length = 1;
  const char *at = start + 1;
  for (; *at && strchr("-+ #0123456789.*hl", *at) && length < sizeof format - 16; at++) {
    if (*at != '*') {
      format[length++] = *at;
      continue;
    }
    int number = (int)next_value(values, 4);
    // A negative precision counts as none.
    if (number < 0 && at[-1] == '.')
      format[--length] = '\0';
    else
      length += sprintf(format + length, "%d", number);
  }
  if (*at == '%')
    putchar('%');
  else if (!*at || !strchr("cdiouxXpeEfgGaAs", *at) || strstr(format, "hh"))
    stop(values->thread, PTX_UNDEFINED, "the driver's printf lacks the conversion '%.*s'",
         (int)(at + 1 - start), start);
  else
    print_value(values, strncat(format, at, 1), *at, strchr(format, 'l'));
  return at + 1;
}

static uint64_t print(struct thread *thread, const uint64_t *arguments) {
  struct values values = {thread, arguments[1], 0};
  char *format = load_string(thread, arguments[0]);
  for (const char *at = format; *at;) {
    if (*at == '%')
      at = print_conversion(&values, at);
    else
      putchar(*at++);
  }
  free(format);
  return values.count;
}

static uint64_t allocate(struct thread *thread, const uint64_t *arguments) {
  (void)thread;
  return ptx_device_malloc(arguments[0]);
}

static uint64_t release(struct thread *thread, const uint64_t *arguments) {
  if (arguments[0] && !ptx_device_free(arguments[0]))
    stop(thread, PTX_ILLEGAL_ADDRESS, "free is given what the device's malloc has not returned");
  forget_allocations();
  return 0;
}

static uint64_t fail_assertion(struct thread *thread, const uint64_t *arguments) {
  stop(thread, PTX_ASSERTED, "%s:%u: %s: Assertion `%s` failed.", load_string(thread, arguments[1]),
       (unsigned)arguments[2], load_string(thread, arguments[3]),
       load_string(thread, arguments[0]));
}

bool find_builtin(struct ptx_function *function) {
  static const struct {
    const char *name;
    size_t parameter_count;
    uint64_t (*run)(struct thread *thread, const uint64_t *arguments);
  } builtins[] = {{"vprintf", 2, print},
                  {"malloc", 1, allocate},
                  {"free", 1, release},
                  {"__assertfail", 5, fail_assertion}};
  for (size_t i = 0; i < COUNT_OF(builtins); i++)
    if (strcmp(function->name, builtins[i].name) == 0 &&
        function->parameter_count == builtins[i].parameter_count)
      function->builtin = builtins[i].run;
  return function->builtin != NULL;
}
