// A dot product, as a sum of what a lambda returns.
extern "C" {
#include "../kernel.h"
}

#include <vector>

template <class T, class Term> static T sum_of(int n, Term term) {
  T sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += term(i);
  return sum;
}

static std::vector<double> random_vector(int n) {
  double *values = random_doubles(n, 0, 1);
  return {values, values + n};
}

static std::vector<double> x, y;
static double product;

void set_up() {
  x = random_vector(opaque(1000000));
  y = random_vector(opaque(1000000));
}

void run() {
  product = sum_of<double>(int(x.size()), [&](int i) { return x[i] * y[i]; });
}

double checksum() { return product; }
