/* The assignment step of k-means, with a few features and centres, both counted at run time. */
#include "../kernel.h"

#include <float.h>

static int count, features, clusters, *labels;
static float *points, *centres;
static double inertia;

void set_up(void) {
  count = opaque(80000), features = opaque(6), clusters = opaque(12);
  points = random_floats((size_t)count * features, 0, 1);
  centres = random_floats((size_t)clusters * features, 0, 1);
  labels = allocate(count, sizeof *labels);
}

static double assign(int n, int d, int k, const float *point, const float *centre, int *label) {
  double total = 0;
#ifdef _OPENMP
#pragma omp parallel for reduction(+ : total)
#else
#pragma acc parallel loop reduction(+ : total) copyin(point[0 : n * d], centre[0 : k * d])         \
    copyout(label[0 : n])
#endif
  for (int i = 0; i < n; i++) {
    float least = FLT_MAX;
    int nearest = 0;
    for (int c = 0; c < k; c++) {
      float distance = 0;
      for (int f = 0; f < d; f++) {
        float difference = point[i * d + f] - centre[c * d + f];
        distance += difference * difference;
      }
      if (distance < least) {
        least = distance;
        nearest = c;
      }
    }
    label[i] = nearest;
    total += least;
  }
  return total;
}

void run(void) { inertia = assign(count, features, clusters, points, centres, labels); }

double checksum(void) { return digest_ints(labels, count) + inertia; }
