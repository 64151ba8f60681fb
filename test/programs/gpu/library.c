// The functions that a GPU's library has in place of the C library's.
// reference: -fno-openacc -w
// flags: -Wno-absolute-value -Wno-format
#include <complex.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHOW(e) printf("%s = %.4g\n", #e, (double)(e))
#define BOTH(name, ...) SHOW(name(__VA_ARGS__)), SHOW(name##f(__VA_ARGS__))
#define BOTH_COMPLEX(name, ...) SHOW(creal(name(__VA_ARGS__))), SHOW(cimag(name##f(__VA_ARGS__)))

static void real_functions(double x) {
#pragma acc serial
  {
    int n;
    double whole;
    BOTH(acos, x), BOTH(acosh, 1 + x), BOTH(asin, x), BOTH(asinh, x), BOTH(atan, x), BOTH(atanh, x);
    BOTH(cbrt, x), BOTH(cos, x), BOTH(cosh, x), BOTH(erf, x), BOTH(erfc, x), BOTH(exp, x);
    BOTH(exp2, x), BOTH(expm1, x), BOTH(lgamma, x), BOTH(log, x), BOTH(log10, x), BOTH(log1p, x);
    BOTH(log2, x), BOTH(logb, x), BOTH(sin, x), BOTH(sinh, x), BOTH(tan, x), BOTH(tanh, x);
    BOTH(tgamma, x), BOTH(sqrt, x), BOTH(atan2, x, 2), BOTH(fdim, 2, x), BOTH(fmod, 2, x);
    BOTH(hypot, x, 2), BOTH(nextafter, x, 2), BOTH(pow, x, 2.5), BOTH(remainder, 2, x);
    BOTH(ceil, x), BOTH(floor, x), BOTH(round, x), BOTH(rint, x), BOTH(nearbyint, x),
        BOTH(trunc, x);
    BOTH(fma, x, x, 2), BOTH(fmax, x, 2), BOTH(fmin, x, 2), BOTH(copysign, x, -1), BOTH(fabs, -x);
    BOTH(lround, x), BOTH(llround, x), BOTH(lrint, x), BOTH(llrint, x), BOTH(ilogb, x);
    BOTH(ldexp, x, 3), BOTH(scalbn, x, 3), BOTH(frexp, x, &n), BOTH(remquo, 2, x, &n);
    BOTH(scalbln, x, 3), BOTH(nan, "");
    SHOW(modf(3 * x, &whole)), SHOW(whole), SHOW(n);
  }
}

static void complex_functions(double complex z) {
#pragma acc serial
  {
    float complex narrow = z;
    BOTH(cabs, z), BOTH(carg, z), BOTH_COMPLEX(cexp, z), BOTH_COMPLEX(clog, z);
    BOTH_COMPLEX(csqrt, z), BOTH_COMPLEX(csin, z), BOTH_COMPLEX(ccos, z), BOTH_COMPLEX(cpow, z, z);
    SHOW(creal(z * z / (z + 1))), SHOW(cimag(narrow * narrow / (narrow + 1)));
  }
}

static void heap_and_strings(char letter, long number) {
#pragma acc serial
  {
    char *text = calloc(8, 1), *other = malloc(8);
    text[0] = letter;
    strcpy(other, "ab");
    SHOW(strlen(text)), SHOW(strcmp(text, other) < 0), SHOW(strncmp(text, other, 1));
    SHOW(memcmp(other, text, 2) > 0);
    printf("%c %ld %s %d %g\n", letter, number, other, 3, 0.5f);
    printf("%zu %td %jx 100%% %*hhd %hhx %hu %d\n", sizeof number, other - other - number,
           (uintmax_t)number, 5, letter + 100, -letter, -letter, 7);
    puts(other);
    putchar('\n');
    free(text), free(other);
  }
}

int main(void) {
  real_functions(0.625);
  complex_functions(-0.75 + 1.5 * I);
  heap_and_strings('a', 1L << 40);
}
