// Compares each math function of the device library with the host's, at the edges of its type and
// over a sweep. The argument, if there is one, is the number of cases in each sweep, and asks for
// a table of the largest errors. Build it with -fno-builtin, or the host may use vector functions.
#define _GNU_SOURCE
#include <complex.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The operands of one case, and its results. For float, the operands are already rounded.
struct sample {
  double x, y;
  int n;
};

struct result {
  double first, second;
};

// How results are judged, and which operands they depend on.
enum {
  USES_Y = 1,
  USES_N = 2,
  // An error is measured against 1 where the result is smaller, as it is near the function's zeros.
  HAS_ZEROS = 4,
  // The error of each part is measured against the larger part, and only in the sweep.
  IS_LOOSE = 8,
  // The standard leaves open the sign of a part whose other part is NaN, and of some zeros.
  IS_COMPLEX = 16,
};

// F adds the suffix of the type T. Each row has a name, its traits, the error that it may have in
// units of the last place, and statements that set a and b from x, y, z and n.
#define UNARY(X, name, ulps) X(name, 0, ulps, a = F(name)(x))
#define BINARY(X, name, ulps) X(name, USES_Y, ulps, a = F(name)(x, y))
#define BESSEL(X, name, ulps) X(name, HAS_ZEROS, ulps, a = F(name)(x))
#define PARTS(value) z = (value), a = __real__ z, b = __imag__ z
#define COMPLEX(X, name, ulps) X(name, USES_Y | IS_COMPLEX, ulps, PARTS(F(name)(z)))
#define OTHER __builtin_complex((T)1, (T)0)
#define IS_INFINITE(z) (isinf(__real__(z)) || isinf(__imag__(z)))
// clang-format off
#define FUNCTIONS(X) \
  UNARY(X, acos, 3) UNARY(X, acosh, 4) UNARY(X, asin, 3) UNARY(X, asinh, 4) UNARY(X, atan, 3) \
  UNARY(X, atanh, 4) UNARY(X, cbrt, 4) UNARY(X, cos, 3) UNARY(X, cosh, 3) UNARY(X, erf, 3) \
  UNARY(X, erfc, 8) UNARY(X, exp, 3) UNARY(X, exp10, 3) UNARY(X, exp2, 3) UNARY(X, expm1, 3) \
  UNARY(X, log, 3) UNARY(X, log10, 3) UNARY(X, log1p, 3) UNARY(X, log2, 3) UNARY(X, logb, 0) \
  UNARY(X, sin, 3) UNARY(X, sinh, 4) UNARY(X, tan, 4) UNARY(X, tanh, 4) UNARY(X, tgamma, 16) \
  UNARY(X, ilogb, 0) X(lgamma, HAS_ZEROS, 16, a = F(lgamma)(x)) \
  BINARY(X, atan2, 3) BINARY(X, fdim, 0) BINARY(X, fmod, 0) BINARY(X, hypot, 3) \
  BINARY(X, nextafter, 0) BINARY(X, pow, 4) BINARY(X, remainder, 0) \
  X(ldexp, USES_N, 0, a = F(ldexp)(x, n)) X(scalbn, USES_N, 0, a = F(scalbn)(x, n)) \
  X(scalbln, USES_N, 0, a = F(scalbln)(x, n * 3L)) \
  X(frexp, 0, 0, a = F(frexp)(x, &n), b = isfinite(x) ? n : 0) \
  X(modf, 0, 0, a = F(modf)(x, &b)) X(sincos, 0, 3, F(sincos)(x, &a, &b)) \
  X(remquo, USES_Y, 0, a = F(remquo)(x, y, &n), b = isnan(a) ? 0 : n % 8) \
  X(lround, 0, 0, a = fabs(x) < 1e18 ? F(lround)(x) + F(llround)(x) : 0) \
  X(lrint, 0, 0, a = fabs(x) < 1e18 ? F(lrint)(x) + F(llrint)(x) : 0) \
  BESSEL(X, j0, 8) BESSEL(X, j1, 8) BESSEL(X, y0, 8) BESSEL(X, y1, 8) \
  X(jn, USES_N | HAS_ZEROS, 32, a = F(jn)(n % 41, x)) \
  X(yn, USES_N | HAS_ZEROS, 64, a = F(yn)(n % 41, x)) \
  X(cabs, USES_Y, 3, a = F(cabs)(z)) X(carg, USES_Y, 3, a = F(carg)(z)) \
  COMPLEX(X, cproj, 0) COMPLEX(X, cexp, 8) COMPLEX(X, clog, 8) COMPLEX(X, csqrt, 8) \
  COMPLEX(X, csin, 8) COMPLEX(X, ccos, 8) COMPLEX(X, ctan, 12) \
  COMPLEX(X, csinh, 8) COMPLEX(X, ccosh, 8) COMPLEX(X, ctanh, 12) \
  COMPLEX(X, casin, 12) COMPLEX(X, cacos, 12) COMPLEX(X, catan, 12) \
  COMPLEX(X, casinh, 12) COMPLEX(X, cacosh, 12) COMPLEX(X, catanh, 12) \
  X(product, USES_Y | IS_COMPLEX | IS_LOOSE, 4, PARTS(z * (z + 1))) \
  X(quotient, USES_Y | IS_COMPLEX | IS_LOOSE, 4, PARTS(z / (z + 1))) \
  X(infinite, USES_Y, 0, a = IS_INFINITE(z * OTHER) + 2 * IS_INFINITE(z / OTHER), \
    b = isinf(x) && OTHER / z == 0) \
  X(cpow, USES_Y | IS_COMPLEX | IS_LOOSE, 64, PARTS(F(cpow)(z, (T)0.75 - (T)0.25 * I)))
// clang-format on

// Each function gets a kernel of its own. Without the device, the same code gives the reference.
#define DEFINE(name, traits, ulps, ...) \
  static void F(run_##name)(int count, const struct sample *in, struct result *out, bool on_gpu) { \
    _Pragma( \
        "acc parallel loop if(on_gpu) copyin(in[0:count]) copyout(out[0:count])") for (int i = 0; \
                                                                                       i < count; \
                                                                                       i++) { \
      T x = in[i].x, y = in[i].y, a = 0, b = 0; \
      T complex z = __builtin_complex(x, y); \
      int n = in[i].n; \
      __VA_ARGS__; \
      out[i] = (struct result){a, b}; \
    } \
  }

#define T double
#define F(name) name
FUNCTIONS(DEFINE)
#undef T
#undef F
#define T float
#define F(name) name##f
FUNCTIONS(DEFINE)

struct function {
  const char *name;
  bool is_float;
  int traits, ulps;
  void (*run)(int count, const struct sample *in, struct result *out, bool on_gpu);
};

#define DESCRIBE(name, traits, ulps, ...) \
  {#name, false, traits, ulps, run_##name}, {#name "f", true, traits, ulps, run_##name##f},
static const struct function functions[] = {FUNCTIONS(DESCRIBE)};

#define COUNT_OF(array) (int)(sizeof(array) / sizeof *(array))

// Each is used with both signs.
static const double double_edges[] = {0,          DBL_TRUE_MIN,
                                      3e-310,     DBL_MIN,
                                      1e-200,     1e-17,
                                      0.5,        1 - DBL_EPSILON / 2,
                                      1,          1 + DBL_EPSILON,
                                      2,          2.5,
                                      3,          27,
                                      171.5,      710.25,
                                      740,        1070,
                                      0x1p52 + 1, 1e22,
                                      1e300,      DBL_MAX,
                                      INFINITY,   NAN};
static const double float_edges[] = {0,          FLT_TRUE_MIN,
                                     3e-40f,     FLT_MIN,
                                     1e-25f,     1e-9f,
                                     0.5,        1 - FLT_EPSILON / 2,
                                     1,          1 + FLT_EPSILON,
                                     2,          2.5,
                                     3,          9.75,
                                     34.5,       89.25,
                                     100,        140,
                                     0x1p23 + 1, 1e10f,
                                     1e30f,      FLT_MAX,
                                     INFINITY,   NAN};
static const int integer_edges[] = {0, 1, -1, 2, -3, 40, -140, 260, -1060, 2090, INT_MAX, INT_MIN};

enum { EDGES = 2 * COUNT_OF(double_edges) };

static double edge(const struct function *f, int index) {
  double size = (f->is_float ? float_edges : double_edges)[index / 2];
  return index % 2 ? -size : size;
}

// Most are of moderate size, and the rest of any.
static double random_number(const struct function *f) {
  int reach = drand48() < 0.75 ? 8 : f->is_float ? 149 : 1074;
  double exponent = fmin((drand48() * 2 - 1) * reach, f->is_float ? 127 : 1023);
  double number = (drand48() * 2 - 1) * exp2(exponent);
  return f->is_float ? (float)number : number;
}

static int make_samples(const struct function *f, int sweep, struct sample *samples) {
  int count = 0;
  int others = f->traits & USES_Y ? EDGES : f->traits & USES_N ? COUNT_OF(integer_edges) : 1;
  for (int i = 0; i < EDGES && !(f->traits & IS_LOOSE); i++)
    for (int k = 0; k < others; k++)
      samples[count++] =
          (struct sample){edge(f, i), edge(f, k), integer_edges[k % COUNT_OF(integer_edges)]};
  while (sweep > 0) {
    struct sample sample = {random_number(f), random_number(f), (int)(mrand48() % 200)};
    double size = fabs(sample.x) + fabs(sample.y);
    if (!(f->traits & IS_LOOSE) || (size > 1e-3 && size < 1e3))
      samples[count++] = sample, sweep--;
  }
  return count;
}

// Returns the error in units of the last place of scale. A wrong special value has an infinite one.
static double error_of(const struct function *f, double got, double want, double scale,
                       bool has_sign) {
  if (isnan(got) || isnan(want))
    return isnan(got) && isnan(want) ? 0 : INFINITY;
  if (fabs(got) == fabs(want) && (got == 0 || isinf(got)))
    return signbit(got) == signbit(want) || !has_sign ? 0 : INFINITY;
  double unit = f->is_float ? fmax(ldexp(FLT_EPSILON, ilogb(scale)), FLT_TRUE_MIN)
                            : fmax(ldexp(DBL_EPSILON, ilogb(scale)), DBL_TRUE_MIN);
  // The largest number may round up, as any other may.
  if (isinf(got) && fabs(want) == (f->is_float ? FLT_MAX : DBL_MAX))
    return signbit(got) == signbit(want) ? 1 : INFINITY;
  return isinf(want) ? INFINITY : fabs(got - want) / unit;
}

static double judge(const struct function *f, struct sample in, struct result got,
                    struct result want) {
  double least = f->traits & HAS_ZEROS && fabs(in.x) > 0.5 ? 1 : 0;
  if (f->traits & IS_LOOSE)
    least = hypot(want.first, want.second);
  bool is_open = f->traits & IS_COMPLEX &&
                 (isnan(in.x) || isnan(in.y) || isnan(want.first) || isnan(want.second) ||
                  (isinf(in.x) && isinf(in.y) && (want.first == 0 || want.second == 0)));
  is_open |= f->traits & IS_LOOSE || (f->traits & HAS_ZEROS && isinf(in.x));
  return fmax(error_of(f, got.first, want.first, fmax(fabs(want.first), least), !is_open),
              error_of(f, got.second, want.second, fmax(fabs(want.second), least), !is_open));
}

// Returns the number of cases that are wrong, and prints the first few.
static int compare(const struct function *f, int sweep, bool prints_largest) {
  size_t room = EDGES * EDGES + sweep;
  struct sample *in = malloc(room * sizeof *in);
  struct result *got = malloc(room * sizeof *got), *want = malloc(room * sizeof *want);
  int count = make_samples(f, sweep, in), wrong = 0;
  f->run(count, in, got, true);
  f->run(count, in, want, false);
  double largest = 0;
  for (int i = 0; i < count; i++) {
    double error = judge(f, in[i], got[i], want[i]);
    largest = fmax(largest, error);
    if (error > f->ulps && wrong++ < 3)
      printf("%s(%.17g, %.17g, %d) is %.17g, %.17g and not %.17g, %.17g\n", f->name, in[i].x,
             in[i].y, in[i].n, got[i].first, got[i].second, want[i].first, want[i].second);
  }
  if (prints_largest || wrong > 0)
    printf("%s: %d of %d wrong, largest error %.3g\n", f->name, wrong, count, largest);
  free(in), free(got), free(want);
  return wrong;
}

int main(int count, char **arguments) {
  int samples = count > 1 ? (int)strtol(arguments[1], NULL, 10) : 300;
  int wrong = 0;
  for (int i = 0; i < COUNT_OF(functions); i++)
    wrong += compare(&functions[i], samples, count > 1);
  return wrong != 0;
}
