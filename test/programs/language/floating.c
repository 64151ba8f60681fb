// Real and complex floating types in a region.
// reference: -fno-openacc -w
// also: -O0 -g
// language: c
#include "show.h"
#include <complex.h>
#include <float.h>
#include <math.h>

// Some C libraries define these only for gcc.
#ifndef CMPLX
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))
#endif

static void arithmetic(void) {
  float f = 1.0f / 3;
  double d = 1.0 / 7;
  WIDEST l = (WIDEST)1 / 9;
#pragma acc serial
  {
    SHOW_TYPED(f * f);
    SHOW_TYPED(f + d);
    SHOW_TYPED(d / l);
    SHOW_TYPED(f + 3LL);
    SHOW_TYPED(-l);
    SHOW_TYPED(f += d);
    SHOW_TYPED(d *= l);
    SHOW_TYPED(f++);
    SHOW_TYPED(--l);
    SHOW_TYPED(f > 0 ? 1 : f);
  }
}

static void constants(void) {
#pragma acc serial
  {
    SHOW_TYPED(0.1f);
    SHOW_TYPED(0.1);
    SHOW_TYPED(0x1.8p-3f);
    SHOW_TYPED(.5e+3F);
    // Rounding to double first would round this down.
    SHOW_TYPED(1.00000005960464477539062500001f);
    SHOW_TYPED(FLT_TRUE_MIN);
    SHOW_TYPED(DBL_TRUE_MIN);
    SHOW_TYPED(-0.0);
    SHOW_TYPED(HUGE_VAL);
    SHOW_TYPED(-INFINITY);
#ifndef FOR_GPU
    SHOW_TYPED(0.1L);
    SHOW_TYPED(0x1.fffffffffffffffep0L);
    SHOW_TYPED(1e4000L);
    SHOW_TYPED(LDBL_TRUE_MIN);
    SHOW_TYPED(LDBL_MAX);
#endif
  }
}

static void conversions(void) {
  unsigned long long top = 0xFFFFFFFFFFFFF801;
  unsigned word = 4000000000;
  double big = 1.5e19, negative = -3.99;
#pragma acc serial
  {
    SHOW((float)top);
    SHOW((double)top);
    SHOW((double)word);
    SHOW((double)(int)word);
    SHOW((unsigned long long)big);
    SHOW((unsigned)(big / 4e9));
    SHOW((int)negative);
    SHOW((signed char)negative);
    SHOW((float)negative);
    SHOW((long long)(WIDEST)(top / 2));
  }
}

// Such payloads mark missing data.
static void payloads(void) {
  union {
    double number;
    unsigned long long bits;
  } marked;
#pragma acc serial copyout(marked)
  marked.number = __builtin_nan("1954");
  printf("%llx\n", marked.bits);
}

static void special_values(void) {
  double nan = NAN, zero = 0;
#pragma acc serial
  {
    SHOW(nan == nan);
    SHOW(nan != nan);
    SHOW(nan < 1 || nan >= 1);
    SHOW(!nan);
    SHOW(nan ? 1 : 2);
    SHOW((_Bool)nan);
    SHOW(-zero);
    SHOW(0 - zero);
    SHOW(1 / -zero);
    SHOW(!-zero);
  }
}

static void complex_arithmetic(void) {
  float complex f = CMPLXF(1, 2);
  double complex d = 3 - 4 * I;
  WIDEST complex l = -2 + (WIDEST)0.5 * I;
#pragma acc serial
  {
    SHOW_COMPLEX(f + d);
    SHOW_COMPLEX(f * 0.1);
    SHOW_COMPLEX((WIDEST)0.1L * d);
    SHOW_COMPLEX(f * 2);
    SHOW_COMPLEX(1 - f);
    SHOW_COMPLEX(d * l);
    SHOW_COMPLEX(d / (2 * I));
    SHOW_COMPLEX(f / 4);
    SHOW_COMPLEX(8 / (l - (WIDEST)0.5 * I));
    SHOW_COMPLEX(-d);
    SHOW_COMPLEX(~d);
    SHOW_COMPLEX(CMPLX(creal(d), 7));
    SHOW_COMPLEX(2.5i);
    SHOW(f == d);
    SHOW(d != 3);
    SHOW(d + 4 * I == 3);
    SHOW(!(f - 1));
    SHOW((_Bool)(f - 1));
    SHOW((int)d);
    SHOW_COMPLEX(f - 1 ? f : 1.0);
  }
}

static void complex_assignment(void) {
  double complex z = 1 + I, row[2] = {1, I};
  double real = 2;
#pragma acc serial copy(z)
  {
    SHOW_COMPLEX(z *= z);
    SHOW_COMPLEX(z += 3);
    SHOW_COMPLEX(z /= 2);
    SHOW(real *= z);
    __real__ z = 9;
    __imag__ row[0] += 4;
    row[1] = row[1] * z;
    SHOW(__imag__ real);
    SHOW(((double *)&z)[1]);
  }
  SHOW_COMPLEX(z);
  SHOW_COMPLEX(row[0]);
  SHOW_COMPLEX(row[1]);
}

// C11 annex G: the textbook formulas would give NaN or overflow here.
static void complex_range(void) {
  double complex infinite = CMPLX(INFINITY, INFINITY), one = 1, large = CMPLX(0x1p1000, 0x1p1000);
#pragma acc serial
  {
    SHOW(isinf(creal(infinite * one)) != 0);
    SHOW_COMPLEX(infinite * 2.0);
    SHOW_COMPLEX(large / large);
  }
}

static void complex_functions(void) {
  double complex z = 3 + 4 * I;
#pragma acc serial
  {
    SHOW_TYPED(cabs(z));
    SHOW_TYPED(cimagf(z));
    SHOW_COMPLEX(conj(z));
    SHOW_COMPLEX(csqrt(z));
    SHOW_COMPLEX(csqrtf(z));
#ifndef FOR_GPU
    SHOW_TYPED(creall(z));
    SHOW_COMPLEX(csqrtl(z));
#endif
    SHOW_COMPLEX(cexp(z - z));
  }
}

int main(void) {
  arithmetic();
  constants();
  conversions();
  payloads();
  special_values();
  complex_arithmetic();
  complex_assignment();
  complex_range();
  complex_functions();
}
