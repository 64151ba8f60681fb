// Functions whose arguments and results take each route of the usual calling conventions.
#include <complex.h>

struct bytes {
  char c[3];
};

struct floats {
  float x, y, z;
};

struct mixed {
  int i;
  double d;
};

struct large {
  long v[9];
};

union either {
  float f;
  int i;
};

struct bytes next_bytes(struct bytes b);
struct floats scale_floats(struct floats f, float by);
struct mixed add_mixed(long a, long b, long c, long d, long e, struct mixed m, struct mixed n);
struct large double_large(struct large l);
union either negate_either(union either e);
float complex turn_float(float complex z);
double complex turn_double(double complex z);
long double complex turn_long(long double complex z);
signed char narrow(signed char c, unsigned short s, _Bool b);
long double sum_arguments(const char *kinds, ...);
int apply(int (*function)(int), int value);
