/* The Mandelbrot set: a loop whose length differs from pixel to pixel. */
#include "../kernel.h"

static int columns, lines, *picture;

void set_up(void) {
  columns = opaque(600), lines = opaque(400);
  picture = allocate((size_t)columns * lines, sizeof *picture);
}

static void draw(int width, int height, int limit, int *image) {
#ifdef _OPENMP
#pragma omp parallel for schedule(dynamic)
#else
#pragma acc parallel loop collapse(2) copyout(image[0 : width * height])
#endif
  for (int row = 0; row < height; row++)
#ifdef _OPENMP
#pragma omp simd
#endif
    for (int column = 0; column < width; column++) {
      double cx = -2 + 3.0 * column / width, cy = -1 + 2.0 * row / height, x = 0, y = 0;
      int steps = 0;
      while (x * x + y * y < 4 && steps < limit) {
        double real = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = real;
        steps++;
      }
      image[row * width + column] = steps;
    }
}

void run(void) { draw(columns, lines, opaque(256), picture); }

double checksum(void) { return digest_ints(picture, (size_t)columns * lines); }
