/* Conjugate gradients on a small five-point problem: a chain of short loops and reductions. */
#include "../kernel.h"

static int width, cells, iterations;
static double *rhs, *solution, *residual, *direction, *product;

void set_up(void) {
  width = opaque(100), cells = width * opaque(120), iterations = opaque(60);
  rhs = random_doubles(cells, 0, 1);
  solution = allocate(cells, sizeof *solution), residual = allocate(cells, sizeof *residual);
  product = allocate(cells, sizeof *product);
  /* A row of zeros lies before the direction, and another after it. */
  direction = (double *)allocate(cells + 2 * width, sizeof *direction) + width;
}

static double dot(int n, const double *x, const double *y) {
  double sum = 0;
#ifdef _OPENMP
#pragma omp parallel for simd reduction(+ : sum)
#else
#pragma acc parallel loop reduction(+ : sum) present(x[0 : n], y[0 : n])
#endif
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
}

static void combine(int n, double a, const double *x, double b, double *y) {
#ifdef _OPENMP
#pragma omp parallel for simd
#else
#pragma acc parallel loop present(x[0 : n], y[0 : n])
#endif
  for (int i = 0; i < n; i++)
    y[i] = a * x[i] + b * y[i];
}

static void apply(int n, int nx, const double *x, double *y) {
#ifdef _OPENMP
#pragma omp parallel for simd
#else
#pragma acc parallel loop present(x[-nx : n + 2 * nx], y[0 : n])
#endif
  for (int i = 0; i < n; i++)
    y[i] = 4.01 * x[i] - x[i - 1] - x[i + 1] - x[i - nx] - x[i + nx];
}

static void solve(int n, int nx, const double *b, double *x, double *r, double *p, double *q) {
#ifndef _OPENMP
#pragma acc data copyin(b[0 : n], p[-nx : n + 2 * nx]) create(r[0 : n], q[0 : n]) copyout(x[0 : n])
#endif
  {
#ifdef _OPENMP
#pragma omp parallel for simd
#else
#pragma acc parallel loop
#endif
    for (int i = 0; i < n; i++) {
      x[i] = 0;
      r[i] = p[i] = b[i];
    }
    double norm = dot(n, r, r);
    for (int k = 0; k < iterations; k++) {
      apply(n, nx, p, q);
      double alpha = norm / dot(n, p, q), old_norm = norm;
      combine(n, alpha, p, 1, x);
      combine(n, -alpha, q, 1, r);
      norm = dot(n, r, r);
      combine(n, 1, r, norm / old_norm, p);
    }
  }
}

void run(void) { solve(cells, width, rhs, solution, residual, direction, product); }

double checksum(void) { return digest_doubles(solution, cells); }
