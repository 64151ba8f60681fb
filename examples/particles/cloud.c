#include "cloud.h"

#include "gravity.h"

#include <math.h>
#include <stdlib.h>

bool cloud_create(struct cloud *cloud, int count) {
  *cloud = (struct cloud){count, calloc((size_t)count, sizeof(struct particle))};
  if (!cloud->particles)
    return false;
  for (int i = 0; i < count; i++) {
    double radius = 1 + (double)i / count;
    cloud->particles[i].position = (struct vector){radius * cos(i), radius * sin(i), radius - 1.5};
    cloud->particles[i].mass = 1.0 / count;
  }
#pragma acc enter data copyin(cloud[0 : 1], cloud->particles[0 : count])
  return true;
}

void cloud_destroy(struct cloud *cloud) {
#pragma acc exit data delete(cloud->particles[0 : cloud->count], cloud[0 : 1])
  free(cloud->particles);
}

void cloud_step(struct cloud *cloud, double time) {
#pragma acc parallel loop present(cloud[0 : 1])
  for (int i = 0; i < cloud->count; i++) {
    struct particle *moved = &cloud->particles[i];
#pragma acc loop seq
    for (int j = 0; j < cloud->count; j++) {
      const struct particle *source = &cloud->particles[j];
      struct vector acceleration = pull(moved->position, source->position, source->mass);
      moved->velocity = add_scaled(moved->velocity, time, acceleration);
    }
  }
#pragma acc parallel loop present(cloud[0 : 1])
  for (int i = 0; i < cloud->count; i++) {
    struct particle *moved = &cloud->particles[i];
    moved->position = add_scaled(moved->position, time, moved->velocity);
  }
}

double cloud_kinetic_energy(const struct cloud *cloud) {
  double energy = 0;
#pragma acc parallel loop present(cloud[0 : 1]) reduction(+ : energy)
  for (int i = 0; i < cloud->count; i++)
    energy += 0.5 * cloud->particles[i].mass * squared_length(cloud->particles[i].velocity);
  return energy;
}

void cloud_fetch(struct cloud *cloud) {
#pragma acc update self(cloud->particles[0 : cloud->count])
}
