#include <setjmp.h>
#include <stdlib.h>

void stack(int n, double *a) {
#pragma acc kernels
  {
    double *w = __builtin_alloca(8 * n); // ERROR "alloca"
    double *v = __builtin_alloca_with_align(8 * n, 64); // ERROR "alloca"
    a[0] = w == v;
    __builtin_longjmp((void **)a, 1); // ERROR "longjmp"
  }
}
