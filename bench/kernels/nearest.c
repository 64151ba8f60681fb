/* The assignment step of k-means, with structs passed by value. */
#include "../kernel.h"

struct point {
  double x, y, z;
};

static int count, clusters, *labels;
static struct point *points, *centres;

void set_up(void) {
  count = opaque(50000), clusters = opaque(50);
  points = (struct point *)random_doubles(3 * (size_t)count, 0, 1);
  centres = (struct point *)random_doubles(3 * (size_t)clusters, 0, 1);
  labels = allocate(count, sizeof *labels);
}

#ifndef _OPENMP
#pragma acc routine seq
#endif
static double squared_distance(struct point a, struct point b) {
  struct point d = {a.x - b.x, a.y - b.y, a.z - b.z};
  return d.x * d.x + d.y * d.y + d.z * d.z;
}

static void assign(size_t n, size_t k, const struct point *p, const struct point *c, int *label) {
#ifdef _OPENMP
#pragma omp parallel for simd
#else
#pragma acc parallel loop copyin(p[0 : n], c[0 : k]) copyout(label[0 : n])
#endif
  for (size_t i = 0; i < n; i++) {
    double least = 1e300;
    int best = 0;
    for (size_t j = 0; j < k; j++) {
      double distance = squared_distance(p[i], c[j]);
      if (distance < least)
        least = distance, best = (int)j;
    }
    label[i] = best;
  }
}

void run(void) { assign(count, clusters, points, centres, labels); }

double checksum(void) { return digest_ints(labels, count); }
