#include "gravity.h"

#include <math.h>

/* Keeps close encounters finite, and makes a particle's pull on itself zero. */
static const double softening = 0.01;

#pragma acc routine seq
struct vector pull(struct vector at, struct vector source, double mass) {
  struct vector offset = add_scaled(source, -1, at);
  double squared = squared_length(offset) + softening;
  return add_scaled((struct vector){0, 0, 0}, mass / (squared * sqrt(squared)), offset);
}
