// OpenMP's constructs have a team of one in a region, on every device.
// flags: -fopenmp
// also: -O0 -g
#include "check.h"
#include <array>

enum { N = 50 };

template <class T> static T dot(const T *x, const T *y) {
  T sum = 0;
#pragma omp parallel for reduction(+ : sum) schedule(static, 7)
  for (int i = 0; i < N; i++)
    sum += x[i] * y[i];
  return sum;
}

int main() {
  long x[N], got[N];
  std::array<long, 2> pair = {-1, -1};
  FILL(i, N, x, 2);
#pragma acc parallel loop gang vector
#pragma omp parallel for private(pair) firstprivate(x)
  for (int i = 0; i < N; i++) {
    pair[i % 2] = i;
    pair[1 - i % 2] = dot(x, x);
    got[i] = pair[0] + pair[1];
  }
  CHECK_EACH(i, N, got[i], i + 4 * N);
  CHECK_EQ(pair[0], -1);
  return check_status();
}
