// <math.h>, <tgmath.h> and the common builtins in a region.
// reference: -fno-openacc -w
// also: -O0 -g
// language: c
#include "show.h"
#include <float.h>
#include <limits.h>
#include <stdint.h>
#include <tgmath.h>

// Libraries may differ in the last places.
#define SHOW_ROUNDED(e) printf("line %d: %s = (%s)%.5g\n", __LINE__, #e, TYPE_NAME(e), (double)(e))

static void generic_functions(void) {
  float f = 0.75f;
  double d = 2.5;
  WIDEST l = 1.25;
  int n = 9;
  double complex z = 3 + 4 * I;
#pragma acc serial
  {
    SHOW_TYPED(sqrt(f));
    SHOW_TYPED(sqrt(n));
    SHOW_TYPED(sqrt(l));
    SHOW_ROUNDED(pow(f, f));
    SHOW_ROUNDED(pow(f, n));
    SHOW_ROUNDED(atan2(d, l));
    SHOW_TYPED(fma(f, f, d));
    SHOW_TYPED(fabs(z));
    SHOW_TYPED(fabs(-n));
    SHOW_TYPED(lround(d));
    SHOW_TYPED(ldexp(f, n));
    SHOW_COMPLEX(sqrt(z));
    SHOW_COMPLEX(conj((float complex)z));
  }
}

// The parentheses keep the macros of <tgmath.h> away.
static void plain_functions(void) {
  double x = 0.625, y = -2.5;
#pragma acc serial
  {
    int exponent;
    double whole;
    SHOW_ROUNDED((sin)(x) + (cos)(x) + (tan)(x) + (asin)(x) + (acos)(x) + (atan)(x));
    SHOW_ROUNDED((exp)(x) + (exp2)(x) + (expm1)(x) + (log)(x) + (log2)(x) + (log10)(x));
    SHOW_ROUNDED((tanh)(x) + (cbrt)(x) + (hypot)(x, y) + (erf)(x) + (tgamma)(x));
    SHOW_ROUNDED(sinf(x) + expf(x) + powf(x, y));
#ifndef FOR_GPU
    SHOW_ROUNDED(cosl(x) + logl(x));
#endif
    SHOW((floor)(y) + 10 * (ceil)(y) + 100 * (trunc)(y) + 1000 * (round)(y) + 10000 * (rint)(y));
    SHOW((fmod)(y, 2) + (copysign)(x, y) + (fdim)(x, y));
    SHOW((fmax)(NAN, y) + fminf(x, NAN));
    SHOW((frexp)(y, &exponent));
    SHOW((modf)(y, &whole));
    SHOW(exponent + whole);
  }
}

static void classification(void) {
  double values[] = {0, -0.0, 1, -INFINITY, NAN, DBL_TRUE_MIN};
#pragma acc serial
  for (int i = 0; i < 6; i++) {
    double v = values[i];
    printf("%d %d %d %d %d %d", fpclassify(v), !!isnan((float)v), isinf(v), !!isfinite(v),
           !!isnormal((WIDEST)v), !!signbit(v));
    printf(" %d %d %d %d\n", isless(v, 1.0f), isgreaterequal(v, 0), islessgreater(v, 1),
           isunordered(v, 1));
  }
}

static void bit_builtins(void) {
  unsigned word = 0x00F0A000;
  unsigned long long wide = 0x0000F00000000100;
#pragma acc serial
  {
    SHOW_TYPED(__builtin_popcount(word) + __builtin_popcountll(wide));
    SHOW_TYPED(__builtin_clz(word) + 100 * __builtin_clzl(wide));
    SHOW_TYPED(__builtin_ctz(word) + 100 * __builtin_ctzll(wide));
    SHOW_TYPED(__builtin_ffs(word) + 100 * __builtin_parity(word + 1));
    SHOW_TYPED(__builtin_bswap16(word));
    SHOW_TYPED(__builtin_bswap32(word));
    SHOW_TYPED(__builtin_bswap64(wide));
  }
}

static void overflow_builtins(void) {
  int most = INT_MAX;
#pragma acc serial
  {
    int same;
    unsigned char byte;
    long wide;
    SHOW_TYPED(__builtin_add_overflow(most, 1, &same));
    SHOW(__builtin_sub_overflow(1u, 2, &byte));
    SHOW(__builtin_mul_overflow(most, -3L, &wide));
    SHOW(same + byte + wide);
    SHOW(__builtin_smul_overflow(most, 2, &same));
  }
}

static void other_builtins(void) {
  int n = 6;
#pragma acc serial
  {
    char from[8] = "abcdefg", to[n + 2];
    SHOW_TYPED(__builtin_expect(n, 0));
    SHOW_TYPED(__builtin_choose_expr(sizeof n == 1, 1.0, 'c'));
    SHOW(__builtin_types_compatible_p(const int, __typeof__(n)));
    SHOW(__builtin_constant_p(3 * 4));
    SHOW_TYPED(__builtin_fabsf(-1.5f) + __builtin_sqrtf(n));
    SHOW_TYPED(__builtin_abs(-n) + __builtin_labs(-n));
    __builtin_memset(to, 0, n + 2);
    __builtin_memcpy(to, __builtin_assume_aligned(from, 1), n);
    __builtin_prefetch(to);
    __builtin_assume(n > 0);
    SHOW_TYPED(__builtin_strlen(to));
    if (n < 0)
      __builtin_unreachable();
    if (n > 100)
      __builtin_trap();
    SHOW(__sync_fetch_and_add(&n, 2));
    SHOW(__atomic_add_fetch(&n, 3, __ATOMIC_RELAXED));
  }
}

int main(void) {
  generic_functions();
  plain_functions();
  classification();
  bit_builtins();
  overflow_builtins();
  other_builtins();
}
