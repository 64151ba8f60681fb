#include "routines.h"

struct point mirrored_in_c(struct point p) { return (struct point){p.y, p.x}; }

double squares_in_c(int n) {
  double sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += dot_in_cxx((struct point){i, 1}, (struct point){i, 0});
  return sum;
}
