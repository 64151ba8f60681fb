/* A cloud of particles falls together under its own gravity. */
#include "cloud.h"

#include <stdio.h>
#include <stdlib.h>

enum { PARTICLES = 1000, STEPS = 20 };

static const double time_step = 0.01;

int main(void) {
  struct cloud cloud;
  if (!cloud_create(&cloud, PARTICLES)) {
    perror("particles");
    return EXIT_FAILURE;
  }
  for (int step = 0; step < STEPS; step++)
    cloud_step(&cloud, time_step);
  printf("kinetic energy after %d steps: %.6f\n", STEPS, cloud_kinetic_energy(&cloud));

  cloud_fetch(&cloud);
  struct vector first = cloud.particles[0].position;
  printf("first particle at (%.6f, %.6f, %.6f)\n", first.x, first.y, first.z);
  cloud_destroy(&cloud);
  return EXIT_SUCCESS;
}
