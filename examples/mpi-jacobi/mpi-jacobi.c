/* Jacobi's method on a plate with one hot edge. Each rank keeps a strip of rows on its own device,
 * and exchanges the rows at its edges after every sweep. */
#include <math.h>
#include <mpi.h>
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 256, INNER_ROWS = 101, SWEEPS = 1000 };

typedef double row[WIDTH];

/* Rows 1 to count are this rank's. Rows 0 and count + 1 are its neighbours', or the plate's edge.
 */
struct strip {
  int count, above, below;
  row *values, *scratch;
};

static void choose_device(void) {
  MPI_Comm machine;
  int local_rank = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_rank);
  MPI_Comm_free(&machine);
  acc_device_t type = acc_get_device_type();
  acc_set_device_num(local_rank % acc_get_num_devices(type), type);
}

static struct strip create_strip(int rank, int ranks) {
  int count = INNER_ROWS * (rank + 1) / ranks - INNER_ROWS * rank / ranks;
  row *values = calloc(2 * (size_t)(count + 2), sizeof *values);
  if (!values || count == 0) {
    fprintf(stderr, "mpi-jacobi: rank %d has no memory or no rows\n", rank);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
  }
  for (int i = 0; i < count + 2; i++)
    for (int j = 0; j < WIDTH; j++)
      values[i][j] = rank == 0 && i == 0 ? 100 : 1;
  return (struct strip){count, rank > 0 ? rank - 1 : MPI_PROC_NULL,
                        rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL, values, values + count + 2};
}

/* Returns the largest change. */
static double sweep(int count, row *restrict values, row *restrict scratch) {
  double change = 0;
#pragma acc parallel loop collapse(2) reduction(max : change)                                      \
    present(values[0 : count + 2], scratch[0 : count + 2])
  for (int i = 1; i <= count; i++)
    for (int j = 1; j < WIDTH - 1; j++) {
      scratch[i][j] =
          0.25 * (values[i - 1][j] + values[i + 1][j] + values[i][j - 1] + values[i][j + 1]);
      change = fmax(change, fabs(scratch[i][j] - values[i][j]));
    }
#pragma acc parallel loop collapse(2) present(values[0 : count + 2], scratch[0 : count + 2])
  for (int i = 1; i <= count; i++)
    for (int j = 1; j < WIDTH - 1; j++)
      values[i][j] = scratch[i][j];
  return change;
}

static void pass_row(row *values, int sent, int receiver, int received, int sender) {
#pragma acc update self(values[sent : 1])
  MPI_Sendrecv(values[sent], WIDTH, MPI_DOUBLE, receiver, 0, values[received], WIDTH, MPI_DOUBLE,
               sender, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#pragma acc update device(values[received : 1])
}

int main(int argc, char **argv) {
  int rank = 0;
  int ranks = 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  choose_device();
  fprintf(stderr, "rank %d has device %d\n", rank, acc_get_device_num(acc_get_device_type()));

  struct strip strip = create_strip(rank, ranks);
  row *values = strip.values;
  row *scratch = strip.scratch;
  double change = 0;
#pragma acc data copy(values[0 : strip.count + 2]) create(scratch[0 : strip.count + 2])
  for (int done = 0; done < SWEEPS; done++) {
    change = sweep(strip.count, values, scratch);
    pass_row(values, 1, strip.above, strip.count + 1, strip.below);
    pass_row(values, strip.count, strip.below, 0, strip.above);
  }

  double total = 0;
  for (int i = 1; i <= strip.count; i++)
    for (int j = 0; j < WIDTH; j++)
      total += values[i][j];
  MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0)
    printf("%d sweeps, last change %.9g, mean temperature %.9g\n", SWEEPS, change,
           total / (INNER_ROWS * WIDTH));
  free(values);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
