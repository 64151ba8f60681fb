// Gangs keep their own parts of a result only if the parts add up to the serial one.
#include "check.h"

enum { N = 10000 };
static double f[N + 1];

static void starts_at_the_end_points(void) {
  double total = 0;
#pragma acc parallel copyin(f) reduction(+ : total)
  {
    double sum = (f[0] + f[N]) / 2;
#pragma acc loop vector reduction(+ : sum)
    for (int i = 1; i < N; i++)
      sum += f[i];
    total += sum / 2;
  }
  CHECK_EQ(total, N);
}

static void adds_the_end_points_later(double h) {
  double total = 0;
#pragma acc parallel copyin(f) reduction(+ : total)
  {
    double sum = 0;
#pragma acc loop vector reduction(+ : sum)
    for (int i = 1; i < N; i++)
      sum += f[i];
    total += h * ((f[0] + f[N]) / 2 + sum);
  }
  CHECK_EQ(total, N);
}

static void wraps_before_it_widens(void) {
  unsigned long total = 0;
  unsigned expected = 0;
  for (unsigned i = 0; i < N; i++)
    expected += i * 2654435761u;
#pragma acc parallel reduction(+ : total)
  {
    unsigned sum = 0;
#pragma acc loop vector reduction(+ : sum)
    for (unsigned i = 0; i < N; i++)
      sum += i * 2654435761u;
    total += sum;
  }
  CHECK_EQ(total, expected);
}

int main(void) {
  for (int i = 0; i <= N; i++)
    f[i] = 2;
  starts_at_the_end_points();
  adds_the_end_points_later(0.5);
  wraps_before_it_widens();
  return check_status();
}
