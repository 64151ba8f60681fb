#include "conventions.h"

signed char as_signed_char(int n) { return (signed char)n; }
unsigned char as_unsigned_char(int n) { return (unsigned char)n; }
short as_short(int n) { return (short)n; }
unsigned short as_unsigned_short(int n) { return (unsigned short)n; }

int call_narrowly(int (*function)(signed char, unsigned short), int n) {
  return function((signed char)n, (unsigned short)n);
}

struct four_doubles reversed(struct four_doubles d) {
  return (struct four_doubles){{d.v[3], d.v[2], d.v[1], d.v[0]}};
}

struct five_floats doubled(struct five_floats f) {
  for (int i = 0; i < 5; i++)
    f.v[i] *= 2;
  return f;
}

struct two_pointers swapped(struct two_pointers p) {
  return (struct two_pointers){p.second, p.first};
}

struct wide_integer shifted(int by, struct wide_integer w) {
  return (struct wide_integer){w.v << by};
}

struct two_long_doubles turned(struct two_long_doubles l) {
  return (struct two_long_doubles){-l.y, l.x};
}

double third_of(struct four_doubles a, double b, struct four_doubles c) {
  return a.v[2] + b + c.v[2];
}

double next_double(va_list *arguments) { return va_arg(*arguments, double); }
double first_double(va_list arguments) { return va_arg(arguments, double); }
