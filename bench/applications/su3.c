/* Products of 3 by 3 complex matrices on the links of a lattice, as in lattice QCD. */
#include "../kernel.h"

enum { DIRECTIONS = 4 };

struct complex {
  double re, im;
};

struct matrix {
  struct complex e[3][3];
};

struct site {
  struct matrix link[DIRECTIONS];
};

static int volume, *neighbours;
static size_t numbers;
static struct site *gauge, *paths;

void set_up(void) {
  int side = opaque(10);
  volume = side * side * side * side;
  numbers = volume * (sizeof(struct site) / sizeof(double));
  gauge = (struct site *)random_doubles(numbers, -1, 1);
  paths = allocate(volume, sizeof *paths);
  neighbours = allocate((size_t)volume * DIRECTIONS, sizeof *neighbours);
  for (int s = 0; s < volume; s++)
    for (int mu = 0, stride = 1; mu < DIRECTIONS; mu++, stride *= side) {
      int wraps = s / stride % side == side - 1;
      neighbours[s * DIRECTIONS + mu] = s + (wraps ? 1 - side : 1) * stride;
    }
}

#ifndef _OPENMP
#pragma acc routine seq
#endif
static void multiply(const struct matrix *a, const struct matrix *b, struct matrix *c) {
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++) {
      struct complex sum = {0, 0};
      for (int k = 0; k < 3; k++) {
        sum.re += a->e[i][k].re * b->e[k][j].re - a->e[i][k].im * b->e[k][j].im;
        sum.im += a->e[i][k].re * b->e[k][j].im + a->e[i][k].im * b->e[k][j].re;
      }
      c->e[i][j] = sum;
    }
}

static void two_link_paths(int n, const int *ahead, const struct site *u, struct site *path) {
#ifdef _OPENMP
#pragma omp parallel for
#else
#pragma acc parallel loop collapse(2) copyin(ahead[0 : n * DIRECTIONS], u[0 : n])                  \
    copyout(path[0 : n])
#endif
  for (int s = 0; s < n; s++)
    for (int mu = 0; mu < DIRECTIONS; mu++)
      multiply(&u[s].link[mu], &u[ahead[s * DIRECTIONS + mu]].link[mu], &path[s].link[mu]);
}

void run(void) { two_link_paths(volume, neighbours, gauge, paths); }

double checksum(void) { return digest_doubles((const double *)paths, numbers); }
