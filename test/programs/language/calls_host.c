#include "calls.h"
#include <stdarg.h>

struct bytes next_bytes(struct bytes b) { return (struct bytes){{b.c[1], b.c[2], b.c[0]}}; }

struct floats scale_floats(struct floats f, float by) {
  return (struct floats){f.x * by, f.y * by, f.z * by};
}

struct mixed add_mixed(long a, long b, long c, long d, long e, struct mixed m, struct mixed n) {
  return (struct mixed){a + b + c + d + e + m.i + n.i, m.d + n.d};
}

struct large double_large(struct large l) {
  for (int i = 0; i < 9; i++)
    l.v[i] *= 2;
  return l;
}

union either negate_either(union either e) { return (union either){-e.f}; }
float complex turn_float(float complex z) { return z * I; }
double complex turn_double(double complex z) { return z * I; }
long double complex turn_long(long double complex z) { return z * I; }
signed char narrow(signed char c, unsigned short s, _Bool b) { return c / 2 - s / 1000 - b; }
int apply(int (*function)(int), int value) { return function(value); }

long double sum_arguments(const char *kinds, ...) {
  long double sum = 0;
  va_list arguments;
  va_start(arguments, kinds);
  for (; *kinds; kinds++)
    sum += *kinds == 'i'   ? va_arg(arguments, int)
           : *kinds == 'd' ? va_arg(arguments, double)
           : *kinds == 'L' ? va_arg(arguments, long double)
           : *kinds == 'm' ? va_arg(arguments, struct mixed).d
                           : cimag(va_arg(arguments, double complex));
  va_end(arguments);
  return sum;
}
