/* A 5 by 5 convolution of static two-dimensional float arrays, in a kernels construct. */
#include "../kernel.h"

enum { HEIGHT = 700, WIDTH = 900, RADIUS = 2, SPAN = 2 * RADIUS + 1 };

static float image[HEIGHT][WIDTH], blurred[HEIGHT][WIDTH], filter[SPAN][SPAN];

void set_up(void) {
  for (int i = 0; i < HEIGHT * WIDTH; i++)
    image[i / WIDTH][i % WIDTH] = (float)next_random();
  for (int i = 0; i < SPAN * SPAN; i++)
    filter[i / SPAN][i % SPAN] = (float)next_random();
}

void run(void) {
#ifdef _OPENMP
#pragma omp parallel for
#else
#pragma acc kernels loop independent copyin(image, filter) copy(blurred)
#endif
  for (int y = RADIUS; y < HEIGHT - RADIUS; y++) {
#ifdef _OPENMP
#pragma omp simd
#else
#pragma acc loop independent
#endif
    for (int x = RADIUS; x < WIDTH - RADIUS; x++) {
      float sum = 0;
      for (int dy = -RADIUS; dy <= RADIUS; dy++)
        for (int dx = -RADIUS; dx <= RADIUS; dx++)
          sum += filter[dy + RADIUS][dx + RADIUS] * image[y + dy][x + dx];
      blurred[y][x] = sum;
    }
  }
}

double checksum(void) { return digest_floats(&blurred[0][0], (size_t)HEIGHT * WIDTH); }
