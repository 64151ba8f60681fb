/* Macroscopic cross sections for neutron transport: each lookup searches the energy grid of every
 * nuclide in its material. */
#include "../kernel.h"

enum { MATERIALS = 6, MOST_NUCLIDES = 34, CHANNELS = 5 };

struct grid_point {
  double energy, sigma[CHANNELS];
};

struct material {
  int count, nuclide[MOST_NUCLIDES];
  double density[MOST_NUCLIDES];
};

static int lookups, nuclides, grid_size, *places;
static struct grid_point *grids;
static struct material materials[MATERIALS];
static double *energies, *results;

void set_up(void) {
  static const int counts[MATERIALS] = {34, 5, 4, 4, 27, 9};
  lookups = opaque(6000), nuclides = opaque(68), grid_size = opaque(1500);
  grids = allocate((size_t)nuclides * grid_size, sizeof *grids);
  for (int i = 0; i < nuclides * grid_size; i++) {
    grids[i].energy = (i % grid_size + 0.9 * next_random()) / grid_size;
    for (int c = 0; c < CHANNELS; c++)
      grids[i].sigma[c] = next_random();
  }
  for (int m = 0; m < MATERIALS; m++) {
    materials[m].count = counts[m];
    for (int k = 0; k < counts[m]; k++) {
      materials[m].nuclide[k] = (int)(next_random() * nuclides);
      materials[m].density[k] = next_random();
    }
  }
  places = allocate(lookups, sizeof *places);
  for (int i = 0; i < lookups; i++)
    places[i] = (int)(next_random() * MATERIALS);
  energies = random_doubles(lookups, 0.01, 0.99);
  results = allocate((size_t)lookups * CHANNELS, sizeof *results);
}

#ifndef _OPENMP
#pragma acc routine seq
#endif
static void microscopic(const struct grid_point *grid, int size, double energy, double *sigma) {
  int low = 0, high = size - 1;
  while (high - low > 1) {
    int middle = low + (high - low) / 2;
    if (grid[middle].energy > energy)
      high = middle;
    else
      low = middle;
  }
  const struct grid_point *below = &grid[low], *above = &grid[high];
  double f = (energy - below->energy) / (above->energy - below->energy);
  for (int c = 0; c < CHANNELS; c++)
    sigma[c] = below->sigma[c] + f * (above->sigma[c] - below->sigma[c]);
}

static void look_up(int n, int size, const struct grid_point *grid, const int *place,
                    const double *energy, double *result) {
#ifdef _OPENMP
#pragma omp parallel for schedule(dynamic, 100)
#else
#pragma acc parallel loop copyin(materials, grid[0 : nuclides * size], place[0 : n],               \
                                 energy[0 : n]) copyout(result[0 : n * CHANNELS])
#endif
  for (int i = 0; i < n; i++) {
    const struct material *material = &materials[place[i]];
    double total[CHANNELS] = {0};
    for (int k = 0; k < material->count; k++) {
      double sigma[CHANNELS];
      microscopic(&grid[(long)material->nuclide[k] * size], size, energy[i], sigma);
      for (int c = 0; c < CHANNELS; c++)
        total[c] += material->density[k] * sigma[c];
    }
    for (int c = 0; c < CHANNELS; c++)
      result[i * CHANNELS + c] = total[c];
  }
}

void run(void) { look_up(lookups, grid_size, grids, places, energies, results); }

double checksum(void) { return digest_doubles(results, (size_t)lookups * CHANNELS); }
