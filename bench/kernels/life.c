/* The game of life on a torus, with row pointers and counters declared at the top. */
#include "../kernel.h"

static int side, **board, **successor;

static int **new_board(void) {
  int **rows = (int **)allocate(side, sizeof *rows),
      *cells = allocate((size_t)side * side, sizeof *cells);
  for (int i = 0; i < side * side; i++)
    cells[i] = next_random() < 0.3;
  for (int i = 0; i < side; i++)
    rows[i] = cells + (size_t)i * side;
  return rows;
}

void set_up(void) { side = opaque(700), board = new_board(), successor = new_board(); }

static void evolve(int n, int **old, int **new) {
  int i, j, up, down, left, right, alive;
#ifdef _OPENMP
#pragma omp parallel for private(up, down, j)
#else
#pragma acc parallel loop private(up, down) copyin(old[0 : n][0 : n]) copyout(new[0 : n][0 : n])
#endif
  for (i = 0; i < n; i++) {
    up = i == 0 ? n - 1 : i - 1, down = i == n - 1 ? 0 : i + 1;
#ifdef _OPENMP
#pragma omp simd private(left, right, alive)
#else
#pragma acc loop private(left, right, alive)
#endif
    for (j = 0; j < n; j++) {
      left = j == 0 ? n - 1 : j - 1, right = j == n - 1 ? 0 : j + 1;
      alive = old[up][left] + old[up][j] + old[up][right] + old[i][left] + old[i][right] +
              old[down][left] + old[down][j] + old[down][right];
      new[i][j] = alive == 3 || (alive == 2 && old[i][j]);
    }
  }
}

void run(void) { evolve(side, board, successor); }

double checksum(void) { return digest_ints(successor[0], (size_t)side * side); }
