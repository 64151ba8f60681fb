#ifndef CLOUD_H
#define CLOUD_H

#include "vector.h"

#include <stdbool.h>

struct particle {
  struct vector position, velocity;
  double mass;
};

/* A cloud stays on the device from cloud_create to cloud_destroy. */
struct cloud {
  int count;
  struct particle *particles;
};

/* Places particles at rest on a spiral. Returns false if there is no memory for them. */
bool cloud_create(struct cloud *cloud, int count);
void cloud_destroy(struct cloud *cloud);

void cloud_step(struct cloud *cloud, double time);
double cloud_kinetic_energy(const struct cloud *cloud);

/* Brings the host's copy of the particles up to date. */
void cloud_fetch(struct cloud *cloud);

#endif
