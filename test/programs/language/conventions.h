// Functions whose arguments and results travel differently on x86-64 and on AArch64.
#include <stdarg.h>

struct four_doubles {
  double v[4];
};

struct five_floats {
  float v[5];
};

struct two_pointers {
  const int *first, *second;
};

struct wide_integer {
  __int128 v;
};

struct two_long_doubles {
  long double x, y;
};

// AArch64 leaves the rest of the register as it is, where x86-64 extends these to 32 bits.
signed char as_signed_char(int n);
unsigned char as_unsigned_char(int n);
short as_short(int n);
unsigned short as_unsigned_short(int n);
int call_narrowly(int (*function)(signed char, unsigned short), int n);

struct four_doubles reversed(struct four_doubles d);
struct five_floats doubled(struct five_floats f);
struct two_pointers swapped(struct two_pointers p);
struct wide_integer shifted(int by, struct wide_integer w);
struct two_long_doubles turned(struct two_long_doubles l);
// The last finds too few registers left.
double third_of(struct four_doubles a, double b, struct four_doubles c);
double next_double(va_list *arguments);
double first_double(va_list arguments);
