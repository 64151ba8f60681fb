// Nests whose rows read the same data get a grid with three axes, and reductions end in the last
// block.
// env: ACCGO_SIM_BLOCKS=256
// env: ACCGO_SIM_BLOCKS=3 ACCGO_SIM_SEED=5 STANDIN_PROCESSORS=1
#include "check.h"

enum { CELLS = 24000, HALO = 4000 };

static int padded[HALO + CELLS + HALO], *const in = padded + HALO, out[CELLS];

static int around(int at, int row) { return in[at - row] + 2 * in[at] + 3 * in[at + row]; }

static void check_cells(int count, int row) {
  CHECK_EACH(i, CELLS, out[i], i < count ? around(i, row) : 0);
  FILL(i, CELLS, out, 0);
}

static void plane(int rows, int columns) {
  const int *u = in;
#pragma acc parallel loop collapse(2) copy(out)
  for (int j = 0; j < rows; j++)
    for (int i = columns - 1; i >= 0; i--)
      out[j * columns + i] +=
          u[(j - 1) * columns + i] + 2 * u[j * columns + i] + 3 * u[(j + 1) * columns + i];
  check_cells(rows * columns, columns);
}

// The reuse is along the outermost of four loops.
static void volume(int planes, int rows, int columns) {
  const int *u = in;
  int step = 2 * rows * columns;
#pragma acc parallel loop collapse(4) vector_length(96) copy(out)
  for (int k = 0; k < planes; k++)
    for (int half = 0; half < 2; half++)
      for (int j = 0; j < rows; j++)
        for (int i = 0; i < columns; i++) {
          int at = k * step + (half * rows + j) * columns + i;
          out[at] += u[at - step] + 2 * u[at] + 3 * u[at + step];
        }
  check_cells(planes * step, step);
}

static void reductions(int planes, int rows, int columns) {
  const int *u = in;
  long sum = 5, moments[2] = {0}, expected_moments[2] = {0}, expected_sum = 5;
  int most = -1, expected_most = -1;
#pragma acc parallel loop collapse(3) vector_length(160) reduction(+ : sum, moments) reduction(max : most)
  for (int k = 0; k < planes; k++)
    for (int j = 0; j < rows; j++)
      for (int i = 0; i < columns; i++) {
        int at = (k * rows + j) * columns + i;
        int value = u[at - columns] + 2 * u[at] + 3 * u[at + columns];
        sum += value;
        moments[at % 2] += at;
        most = value > most ? value : most;
      }
  for (int at = 0; at < planes * rows * columns; at++) {
    expected_sum += around(at, columns);
    expected_moments[at % 2] += at;
    expected_most = around(at, columns) > expected_most ? around(at, columns) : expected_most;
  }
  CHECK(sum == expected_sum && most == expected_most);
  CHECK_EACH(i, 2, moments[i], expected_moments[i]);
}

static void reductions_in_several_queues(void) {
  long sums[3] = {0};
#pragma acc data copy(sums)
  {
    for (int round = 0; round < 12; round++) {
      int queue = round % 3;
#pragma acc parallel loop async(queue) reduction(+ : sums[queue : 1])
      for (int i = 0; i < 1000 * (queue + 1); i++)
        sums[queue] += 1;
    }
#pragma acc wait
  }
  CHECK_EACH(i, 3, sums[i], 4000 * (i + 1));
}

int main(void) {
  static const int shapes[][3] = {{1, 1, 1},  {3, 0, 5},  {2, 7, 0},   {400, 1, 1}, {90, 5, 3},
                                  {5, 9, 33}, {4, 3, 70}, {3, 1, 700}, {2, 600, 2}, {3, 40, 50}};
  FILL(i, HALO + CELLS + HALO, padded, i * 7 % 1009);
#pragma acc data copyin(padded)
  for (unsigned s = 0; s < sizeof shapes / sizeof *shapes; s++) {
    plane(shapes[s][0] * shapes[s][1], shapes[s][2]);
    volume(shapes[s][0], shapes[s][1], shapes[s][2]);
    reductions(shapes[s][0], shapes[s][1], shapes[s][2]);
  }
  reductions_in_several_queues();
  return check_status();
}
