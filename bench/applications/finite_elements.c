/* Diffusion on a mesh of quadrilaterals with no matrix: gather each element's nodes, integrate, and
 * scatter. */
#include "../kernel.h"

enum { CORNERS = 4 };

static int elements, nodes, *connectivity;
static double *xs, *ys, *temperature, *conductivity, *residual;

void set_up(void) {
  int side = opaque(220), stride = side + 1;
  elements = side * side, nodes = stride * stride;
  xs = random_doubles(nodes, -0.2, 0.2), ys = random_doubles(nodes, -0.2, 0.2);
  for (int v = 0; v < nodes; v++) {
    int column = v % stride, row = v / stride;
    xs[v] += column, ys[v] += row;
  }
  connectivity = allocate((size_t)elements * CORNERS, sizeof *connectivity);
  for (int e = 0; e < elements; e++) {
    int first = e / side * stride + e % side;
    int corners[CORNERS] = {first, first + 1, first + stride + 1, first + stride};
    for (int a = 0; a < CORNERS; a++)
      connectivity[e * CORNERS + a] = corners[a];
  }
  temperature = random_doubles(nodes, 0, 1), conductivity = random_doubles(elements, 1, 2);
  residual = allocate(nodes, sizeof *residual);
}

/* Gives the shape functions' gradients at a Gauss point, and returns the Jacobian's determinant. */
#ifndef _OPENMP
#pragma acc routine seq
#endif
static double gradients(int point, const double *x, const double *y, double *dx, double *dy) {
  const double r[CORNERS] = {-1, 1, 1, -1}, s[CORNERS] = {-1, -1, 1, 1}, gauss = 0.5773502691896258;
  double dr[CORNERS], ds[CORNERS], xr = 0, xs = 0, yr = 0, ys = 0;
  for (int a = 0; a < CORNERS; a++) {
    dr[a] = 0.25 * r[a] * (1 + gauss * s[point] * s[a]);
    ds[a] = 0.25 * s[a] * (1 + gauss * r[point] * r[a]);
    xr += dr[a] * x[a], xs += ds[a] * x[a];
    yr += dr[a] * y[a], ys += ds[a] * y[a];
  }
  double determinant = xr * ys - xs * yr, inverse = 1 / determinant;
  for (int a = 0; a < CORNERS; a++) {
    dx[a] = (ys * dr[a] - yr * ds[a]) * inverse;
    dy[a] = (xr * ds[a] - xs * dr[a]) * inverse;
  }
  return determinant;
}

static void assemble(int n, int m, const int *node, const double *x, const double *y,
                     const double *k, const double *u, double *f) {
#ifndef _OPENMP
#pragma acc data copyin(node[0 : n * CORNERS], x[0 : m], y[0 : m], k[0 : n], u[0 : m])             \
    copyout(f[0 : m])
#endif
  {
#ifdef _OPENMP
#pragma omp parallel for simd
#else
#pragma acc parallel loop
#endif
    for (int v = 0; v < m; v++)
      f[v] = 0;
#ifdef _OPENMP
#pragma omp parallel for
#else
#pragma acc parallel loop
#endif
    for (int e = 0; e < n; e++) {
      double xe[CORNERS], ye[CORNERS], ue[CORNERS], fe[CORNERS];
      for (int a = 0; a < CORNERS; a++) {
        int v = node[e * CORNERS + a];
        xe[a] = x[v], ye[a] = y[v], ue[a] = u[v], fe[a] = 0;
      }
      for (int point = 0; point < CORNERS; point++) {
        double dx[CORNERS], dy[CORNERS], ux = 0, uy = 0;
        double weight = k[e] * gradients(point, xe, ye, dx, dy);
        for (int a = 0; a < CORNERS; a++)
          ux += dx[a] * ue[a], uy += dy[a] * ue[a];
        for (int a = 0; a < CORNERS; a++)
          fe[a] += weight * (dx[a] * ux + dy[a] * uy);
      }
      for (int a = 0; a < CORNERS; a++) {
#ifdef _OPENMP
#pragma omp atomic update
#else
#pragma acc atomic update
#endif
        f[node[e * CORNERS + a]] += fe[a];
      }
    }
  }
}

void run(void) {
  assemble(elements, nodes, connectivity, xs, ys, conductivity, temperature, residual);
}

double checksum(void) { return digest_doubles(residual, nodes); }
