// Calls from a region, to functions of this file, of another file and of the C library.
// with: calls_host.c
// devices: multicore sim
// reference: -fno-openacc -w
// also: -O0 -g
// also: -fsanitize=function -fno-sanitize-recover=all
// language: c
#include "calls.h"
#include "show.h"
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static void struct_arguments(void) {
#pragma acc serial
  {
    struct mixed m = {1, 0.5};
    struct large l = {{1, 2, 3, 4, 5, 6, 7, 8, 9}}, doubled = double_large(l);
    SHOW(next_bytes((struct bytes){{1, 2, 3}}).c[2]);
    SHOW(scale_floats((struct floats){1, 2, 3}, 2).z);
    m = add_mixed(1, 2, 3, 4, 5, m, m);
    SHOW(m.i + m.d / 4);
    SHOW_EACH(l.v);
    SHOW_EACH(doubled.v);
    SHOW(negate_either((union either){2}).f);
    SHOW(div(17, 5).rem + 10 * lldiv(17, 5).quot);
  }
}

static void scalar_arguments(void) {
  int wide = 0x1F0;
#pragma acc serial
  {
    SHOW_COMPLEX(turn_float(1 + 2 * I));
    SHOW_COMPLEX(turn_double(3));
    SHOW_COMPLEX(turn_long(turn_float(5 - I)));
    SHOW_TYPED(narrow(wide, -wide, wide));
  }
}

// It uses va_arg, so only the host's version can serve.
static int second_argument(int first, ...) {
  va_list arguments;
  va_start(arguments, first);
  int second = va_arg(arguments, int);
  va_end(arguments);
  return second;
}

static void variadic(void) {
  signed char c = -3;
  float f = 0.25f;
#pragma acc serial
  {
    char text[40];
    SHOW(sum_arguments("iidL", c, (_Bool)f, f, 0.125L));
    SHOW(sum_arguments("dddddddddd", f, 1., 2., 3., 4., 5., 6., 7., 8., f));
    SHOW(sum_arguments("mzi", (struct mixed){1, 2.5}, 8.0 * I, 100));
    SHOW(second_argument(1, 2));
    SHOW(snprintf(text, sizeof text, "%c %hd %.2f %s %zu", 'x', (short)c, f, "y", sizeof f));
    SHOW_TEXT(text);
    fputs("to a stream\n", stdout);
  }
}

static int twice(int n) { return 2 * n; }
static inline int square(int n) { return n * n; }
static int (*choose(int which))(int) { return which ? twice : &square; }
static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
static struct mixed halve(struct mixed m) { return (struct mixed){m.i / 2, m.d / 2}; }

static void function_pointers(void) {
  int (*given)(int) = twice;
  struct mixed (*given_struct)(struct mixed) = halve;
#pragma acc serial
  {
    int (*table[])(int) = {twice, square, abs};
    struct floats (*external)(struct floats, float) = scale_floats;
    struct mixed (*local)(struct mixed) = halve;
    int row[] = {3, 1, 2};
    for (int i = 0; i < 3; i++)
      SHOW(table[i](-5));
    SHOW((**choose(0))(7) + given(1));
    SHOW(apply(square, 9));
    SHOW(choose(1) == twice);
    SHOW(external((struct floats){1, 2, 3}, 3).y);
    SHOW(local(given_struct((struct mixed){8, 1})).d);
    qsort(row, 3, sizeof *row, compare);
    SHOW_EACH(row);
  }
}

static void c_library(void) {
#pragma acc serial
  {
    char *text = malloc(32);
    assert(text != NULL && "allocated");
    strcat(strcpy(text, "12"), "x");
    memmove(text + 1, text, 4);
    SHOW(strtol(text, NULL, 10));
    SHOW(!!isalpha(text[3]) + toupper(text[3]));
    errno = 0;
    SHOW(strtol("99999999999999999999", NULL, 10) > 0 && errno == ERANGE);
    free(text);
  }
}

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Weverything"
static int without_prototype() { return 7; }

static void spare_arguments(void) {
  int evaluated = 0;
#pragma acc serial copy(evaluated)
  SHOW(without_prototype(evaluated++, 2.5));
  SHOW(evaluated);
}
#pragma clang diagnostic pop

int main(void) {
  spare_arguments();
  struct_arguments();
  scalar_arguments();
  variadic();
  function_pointers();
  c_library();
}
