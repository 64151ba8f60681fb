#include "routines.h"

double dot_in_cxx(point p, point q) { return p.x * q.x + p.y * q.y; }

double Polynomial::operator()(double x) const {
  return coefficients[0] + x * (coefficients[1] + x * coefficients[2]);
}

void Polynomial::sample(double *out, int n) const {
#pragma acc loop vector
  for (int i = 0; i < n; i++)
    out[i] = (*this)(i);
}

int launches_elsewhere(const double *values, int n) { return total(values, n) + launches(); }
