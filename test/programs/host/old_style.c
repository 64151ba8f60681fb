// Constructs in the C of 1989.
// flags: -std=gnu89 -Wno-deprecated-non-prototype -Wno-implicit-int
// also: -O0 -g
// devices: multicore sim
// language: c
#include <stdlib.h>

static double half(x)
float x;
{
  return x / 2;
}

static fill(a, n, scale) double a[];
short n;
float scale;
{
  register i;
#pragma acc parallel loop copyout(a[0:n])
  for (i = 0; i < n; i++)
    a[i] = half(i * scale);
  return n;
}

main() {
  double a[10];
  int restrict = 3, sum = 0, i;
  if (fill(a, 10, 3.0) != 10 || a[9] != 13.5)
    return EXIT_FAILURE;
#pragma acc parallel loop reduction(+:sum)
  for (i = 0; i < 10; i++)
    sum += restrict;
  return sum != 30;
}
