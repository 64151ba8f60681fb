// flags: -acc=sim
#include <errno.h>
#include <math.h>

double gamma_of(double x) {
#pragma acc kernels
  x = exp(lgamma(x)) * signgam; // ERROR "signgam"
  return x;
}

#pragma acc routine seq
double root(double x);

int fails(double x) {
  int error;
#pragma acc serial copyout(error)
  {
    root(x);
    error = errno; // ERROR "root"
  }
  return error;
}
