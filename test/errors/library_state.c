// flags: -acc=sim
#include <math.h>

double gamma_of(double x) {
#pragma acc kernels
  x = exp(lgamma(x)) * signgam; // ERROR "signgam"
  return x;
}
