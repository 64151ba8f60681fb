// Jacobi sweeps, as a method of a class of grids.
extern "C" {
#include "../kernel.h"
}

#include <algorithm>
#include <cmath>

template <class Real> struct Grid {
  int n;
  Real *cells;

  Real &operator()(int j, int i) const { return cells[j * n + i]; }

  Real relax(const Grid &from) {
    Real error = 0;
#pragma acc parallel loop reduction(max : error) copyin(from.cells[0 : n * n])                     \
    copy(cells[0 : n * n])
    for (int j = 1; j < n - 1; j++) {
#pragma acc loop reduction(max : error)
      for (int i = 1; i < n - 1; i++) {
        (*this)(j, i) = 0.25 * (from(j, i + 1) + from(j, i - 1) + from(j - 1, i) + from(j + 1, i));
        error = std::max(error, std::abs((*this)(j, i) - from(j, i)));
      }
    }
    return error;
  }
};

static Grid<double> grid, next;
static double change;

void set_up() {
  int size = opaque(1000);
  grid = {size, random_doubles((size_t)size * size, 0, 1)};
  next = {size, random_doubles((size_t)size * size, 0, 1)};
}

void run() {
  change = next.relax(grid);
  change += grid.relax(next);
}

double checksum() { return change * digest_doubles(grid.cells, (size_t)grid.n * grid.n); }
