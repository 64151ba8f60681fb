// Routines that are methods, templates and recursive, and that other files define or call.
// with: routines_other.cpp routines_in_c.c
// also: -O0
#include "routines.h"
#include "check.h"

enum { N = 12 };

static long fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

#pragma acc routine worker
template <class T> void scale(T *row, T factor) {
#pragma acc loop worker
  for (int j = 0; j < N; j++)
    row[j] *= factor;
}

static int twice(int v) { return 2 * v; }
static double twice(double v) { return 2 * v + 0.5; }
#pragma acc routine(twice) seq

static void in_this_file() {
  double rows[N][N];
#pragma acc parallel loop gang
  for (int i = 0; i < N; i++) {
#pragma acc loop worker
    for (int j = 0; j < N; j++)
      rows[i][j] = twice(j) + twice(0.0);
    scale<double>(rows[i], fibonacci(i));
  }
  CHECK_EACH(k, N * N, rows[k / N][k % N], (k % N * 2 + 0.5) * fibonacci(k / N));
}

static void in_other_files() {
  double samples[N][N];
  point points[N];
#pragma acc parallel loop gang
  for (int i = 0; i < N; i++) {
    Polynomial polynomial = {{double(i), 0, 1}};
    polynomial.sample(samples[i], N);
    points[i] = mirrored_in_c({polynomial(2), 1});
  }
  CHECK_EACH(k, N * N, samples[k / N][k % N], k / N + k % N * (k % N));
  CHECK_EACH(i, N, points[i].y, i + 4);
  CHECK_EQ(squares_in_c(4), 14);
}

static void in_headers() {
  double values[] = {10, 20};
  CHECK_EQ(launches(), 1);
  CHECK_EQ(launches_elsewhere(values, 2), 32);
  CHECK_EQ(total(values, 1), 10);
}

int main() {
  in_this_file();
  in_other_files();
  in_headers();
  return check_status();
}
