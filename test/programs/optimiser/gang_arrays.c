// What a loop leaves in a gang's own array is there for the code that reads it, by whatever way.
// also: -O3 -march=native
#include "check.h"

enum { N = 256, WIDTH = 64 };
static double out[N];
static volatile int three = 3;

static void another_member_is_written_first(void) {
#pragma acc parallel copyout(out)
  {
    struct {
      double x, y;
    } points[N];
#pragma acc loop
    for (int i = 0; i < N; i++)
      points[i].x = i;
#pragma acc loop
    for (int i = 0; i < N; i++) {
      points[i].y = 2;
      out[i] = points[i].x * points[i].y;
    }
  }
  CHECK_EACH(i, N, out[i], 2 * i);
}

static void another_element_is_written_first(void) {
#pragma acc parallel num_gangs(4) copyout(out)
  {
    double table[WIDTH + 1];
#pragma acc loop vector
    for (int k = 0; k < WIDTH; k++)
      table[k] = k;
#pragma acc loop gang
    for (int i = 0; i < N; i++) {
      table[WIDTH] = i;
      out[i] = table[i % WIDTH] + table[WIDTH];
    }
  }
  CHECK_EACH(i, N, out[i], i % WIDTH + i);
}

static void loop_reads_its_last_run(int steps) {
#pragma acc parallel copyout(out)
  {
    double state[N];
    for (int t = 0; t < steps; t++) {
#pragma acc loop
      for (int i = 0; i < N; i++) {
        state[i] = t ? state[i] + 1 : i;
        out[i] = state[i];
      }
    }
  }
  CHECK_EACH(i, N, out[i], i + steps - 1);
}

static void filled_by_a_scatter(void) {
  static int seen[WIDTH];
#pragma acc parallel num_gangs(4) copyout(out) copy(seen)
  {
    double table[WIDTH];
#pragma acc loop vector
    for (int k = 0; k < WIDTH; k++) {
      table[k ^ 1] = k;
      seen[k]++;
    }
#pragma acc loop gang
    for (int i = 0; i < N; i++)
      out[i] = table[i % WIDTH];
  }
  CHECK_EACH(i, N, out[i], (i % WIDTH) ^ 1);
  CHECK_EACH(k, WIDTH, seen[k], 1);
}

static void filled_through_a_choice(int which) {
#pragma acc parallel num_gangs(4) copyout(out)
  {
    double first[WIDTH], second[WIDTH], *table = which ? first : second;
#pragma acc loop vector
    for (int k = 0; k < WIDTH; k++)
      table[k] = k;
#pragma acc loop gang
    for (int i = 0; i < N; i++)
      out[i] = table[i % WIDTH];
  }
  CHECK_EACH(i, N, out[i], i % WIDTH);
}

static void filled_through_a_table(int which) {
#pragma acc parallel num_gangs(4) copyout(out)
  {
    double first[WIDTH], second[WIDTH], *tables[2] = {first, second};
#pragma acc loop vector
    for (int k = 0; k < WIDTH; k++)
      tables[which % 2][k] = k;
#pragma acc loop gang
    for (int i = 0; i < N; i++)
      out[i] = second[i % WIDTH];
  }
  CHECK_EACH(i, N, out[i], i % WIDTH);
}

static void filled_through_swapped_pointers(int steps) {
#pragma acc parallel num_gangs(4) copyout(out)
  {
    double first[WIDTH], second[WIDTH], *old = first, *next = second;
    for (int t = 0; t < steps; t++) {
#pragma acc loop vector
      for (int k = 0; k < WIDTH; k++)
        next[k] = t ? old[WIDTH - 1 - k] + 1 : k;
      double *kept = old;
      old = next;
      next = kept;
    }
#pragma acc loop gang
    for (int i = 0; i < N; i++)
      out[i] = old[i % WIDTH];
  }
  CHECK_EACH(i, N, out[i], i % WIDTH + steps - 1);
}

static void section_is_filled(void) {
  double storage[WIDTH] = {0}, *table = storage;
#pragma acc parallel num_gangs(4) private(table[0:WIDTH]) copyout(out)
  {
#pragma acc loop vector
    for (int k = 0; k < WIDTH; k++)
      table[k] = k;
#pragma acc loop gang
    for (int i = 0; i < N; i++)
      out[i] = table[i % WIDTH];
  }
  CHECK_EACH(i, N, out[i], i % WIDTH);
}

static void inner_iterations_share_a_counter(void) {
  static int is_taken[4][N];
#pragma acc parallel loop copy(is_taken)
  for (int row = 0; row < 4; row++) {
    int next = 0;
#pragma acc loop
    for (int i = 0; i < N; i++) {
      int ticket;
#pragma acc atomic capture
      ticket = next++;
      is_taken[row][ticket] = 1;
    }
  }
  CHECK_EACH(i, 4 * N, is_taken[i / N][i % N], 1);
}

// Each iteration fills the array before it reads it, so the loops still wait for each other.
static void scratch_carries_nothing(int steps, int width) {
  static double next[N];
  FILL(i, N, out, i);
#pragma acc parallel copy(out) create(next)
  {
    double scratch[WIDTH];
    for (int t = 0; t < steps; t++) {
#pragma acc loop gang vector
      for (int i = 0; i < N; i++) {
        for (int k = 0; k < width; k++)
          scratch[k] = out[N - 1 - i] + k;
        double sum = 0;
        for (int k = 0; k < width; k++)
          sum += scratch[k];
        next[i] = sum / width;
      }
#pragma acc loop gang vector
      for (int i = 0; i < N; i++)
        out[i] = next[i];
    }
  }
  CHECK_EACH(i, N, out[i], N - 1 - i + steps);
}

int main(void) {
  another_member_is_written_first();
  another_element_is_written_first();
  loop_reads_its_last_run(three);
  filled_by_a_scatter();
  filled_through_a_choice(three);
  filled_through_a_table(three);
  filled_through_swapped_pointers(three);
  section_is_filled();
  inner_iterations_share_a_counter();
  scratch_carries_nothing(three, three);
  return check_status();
}
