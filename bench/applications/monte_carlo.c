/* Histories of particles in a slab, each with its own random numbers, until it escapes or loses at
 * roulette. */
#include "../kernel.h"

#include <math.h>
#include <stdint.h>

struct slab {
  double thickness, cross_section, albedo, least_weight;
};

static int histories;
static struct slab slab;
static double tallies[3];

void set_up(void) {
  histories = opaque(30000);
  slab = (struct slab){opaque(4), opaque(15) / 10.0, opaque(85) / 100.0, opaque(1) / 10.0};
}

#ifndef _OPENMP
#pragma acc routine seq
#endif
static uint64_t seed_of(int history) {
  uint64_t bits = (uint64_t)(history + 1) * 0x9e3779b97f4a7c15u;
  return (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9u;
}

/* A number in (0, 1]. */
#ifndef _OPENMP
#pragma acc routine seq
#endif
static double uniform(uint64_t *state) {
  *state = *state * 2806196910506780709u + 1;
  return (double)((*state >> 11) + 1) * 0x1p-53;
}

static void transport(int n, struct slab s, double *tally) {
  double reflected = 0, transmitted = 0, absorbed = 0;
#ifdef _OPENMP
#pragma omp parallel for schedule(dynamic, 256) reduction(+ : reflected, transmitted, absorbed)
#else
#pragma acc parallel loop reduction(+ : reflected, transmitted, absorbed)
#endif
  for (int h = 0; h < n; h++) {
    uint64_t state = seed_of(h);
    double x = 0, cosine = 1, weight = 1;
    while (weight > 0) {
      x -= cosine * log(uniform(&state)) / s.cross_section;
      if (x < 0) {
        reflected += weight;
        break;
      }
      if (x > s.thickness) {
        transmitted += weight;
        break;
      }
      absorbed += weight * (1 - s.albedo);
      weight *= s.albedo;
      cosine = 2 * uniform(&state) - 1;
      if (weight < s.least_weight)
        weight = uniform(&state) < 0.5 ? 2 * weight : 0;
    }
  }
  tally[0] = reflected, tally[1] = transmitted, tally[2] = absorbed;
}

void run(void) { transport(histories, slab, tallies); }

double checksum(void) { return digest_doubles(tallies, 3); }
