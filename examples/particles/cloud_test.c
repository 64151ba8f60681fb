/* Gravity sets the particles moving, but leaves their total momentum at zero. */
#include "cloud.h"

#include <stdio.h>
#include <stdlib.h>

int main(void) {
  struct cloud cloud;
  if (!cloud_create(&cloud, 100))
    return EXIT_FAILURE;
  cloud_step(&cloud, 0.01);
  double energy = cloud_kinetic_energy(&cloud);
  cloud_fetch(&cloud);
  struct vector momentum = {0, 0, 0};
  for (int i = 0; i < cloud.count; i++)
    momentum = add_scaled(momentum, cloud.particles[i].mass, cloud.particles[i].velocity);
  cloud_destroy(&cloud);
  printf("energy %g, squared momentum %g\n", energy, squared_length(momentum));
  return energy > 0 && squared_length(momentum) < 1e-20 * energy ? EXIT_SUCCESS : EXIT_FAILURE;
}
