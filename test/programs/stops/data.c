// Mistakes with data stop the program with the directive's place and the variable as spelled.
// devices: sim omptarget nvidia
// env: ACCGO_SIM_MEMORY=1000000
// needs: fork host-pointers
#include "stops.h"

enum { N = 10 };
static int values[N], grid[N][N];

static void absent(void) {
  struct {
    int *data, n;
  } s = {values, N};
  WILL_SAY("s.data[0:s.n]"), WILL_REPORT(acc_error_not_present), WILL_NAME_NEXT_LINE();
#pragma acc parallel loop present(s.data[0:s.n])
  for (int i = 0; i < N; i++)
    s.data[i] = 0;
}

static void absent_by_default(void) {
  WILL_SAY("values"), WILL_REPORT(acc_error_not_present), WILL_NAME_NEXT_LINE();
#pragma acc serial default(present)
  values[0] = 0;
}

static void absent_by_an_enclosing_default(void) {
#pragma acc data default(present)
  {
    WILL_SAY("values"), WILL_NAME_NEXT_LINE();
#pragma acc kernels
    values[0] = 0;
  }
}

static void absent_in_update(void) {
  WILL_SAY("values[2:3]"), WILL_REPORT(acc_error_not_present), WILL_NAME_NEXT_LINE();
#pragma acc update self(values[2:3])
}

static void absent_in_host_data(void) {
  WILL_SAY("values"), WILL_NAME_NEXT_LINE();
#pragma acc host_data use_device(values)
  printf("%p\n", (void *)values);
}

static void absent_in_declare(void) {
  int local[N];
  WILL_SAY("local"), WILL_NAME_NEXT_LINE();
#pragma acc declare present(local)
  (void)local;
}

static void absent_row(void) {
  int *rows[2] = {grid[0], grid[5]};
#pragma acc enter data copyin(rows, grid[0])
  WILL_SAY("rows[0:2][0:N]"), WILL_NAME_NEXT_LINE();
#pragma acc serial present(rows[0:2][0:N])
  rows[1][0] = 0;
}

static void pointer_in_no_clause(void) {
  int *forgotten = values;
  WILL_SAY("forgotten"), WILL_SAY("needs a data clause"), WILL_NAME_NEXT_LINE();
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    forgotten[i * i % N] = 0;
}

static void partly_present(void) {
  WILL_SAY("values[0:5]"), WILL_NAME_NEXT_LINE();
#pragma acc enter data copyin(values[0:5])
  WILL_SAY("values[3:5]"), WILL_REPORT(acc_error_partly_present), WILL_NAME_NEXT_LINE();
#pragma acc data copy(values[3:5])
  values[3] = 0;
}

static void partly_present_in_update(void) {
  WILL_NAME_NEXT_LINE();
#pragma acc data copy(values[2:3])
  {
    WILL_SAY("values[0:N]"), WILL_REPORT(acc_error_partly_present), WILL_NAME_NEXT_LINE();
#pragma acc update device(values[0:N])
  }
}

static void section_with_gaps(void) {
  int columns = 4;
  int *rows[2][N] = {{values}};
  WILL_SAY("rows[0:2][0:columns][0:1]"), WILL_SAY("contiguous"), WILL_NAME_NEXT_LINE();
#pragma acc serial copy(rows[0:2][0:columns][0:1])
  rows[0][0][0] = columns;
}

static void negative_length(void) {
  int length = -2;
  WILL_SAY("values[5:length]"), WILL_SAY("%d", length), WILL_NAME_NEXT_LINE();
#pragma acc enter data copyin(values[5:length])
}

static void out_of_memory(void) {
  static char huge[2000000];
  WILL_SAY("huge"), WILL_REPORT(acc_error_out_of_memory), WILL_NAME_NEXT_LINE();
#pragma acc serial create(huge)
  huge[0]++;
}

static void mapped_twice(void) {
  acc_copyin(values, sizeof values);
  WILL_SAY("acc_map_data"), WILL_REPORT(acc_error_present);
  acc_map_data(values, acc_malloc(sizeof values), sizeof values);
}

static void null_argument(void) {
  WILL_SAY("acc_copyin"), WILL_REPORT(acc_error_invalid_null_pointer);
  acc_copyin(NULL, 4);
}

int main(void) {
  CHECK_STOPS(absent);
  CHECK_STOPS(absent_by_default);
  CHECK_STOPS(absent_by_an_enclosing_default);
  CHECK_STOPS(absent_in_update);
  CHECK_STOPS(absent_in_host_data);
  CHECK_STOPS(absent_in_declare);
  CHECK_STOPS(absent_row);
  CHECK_STOPS(pointer_in_no_clause);
  CHECK_STOPS(partly_present);
  CHECK_STOPS(partly_present_in_update);
  CHECK_STOPS(section_with_gaps);
  CHECK_STOPS(negative_length);
#ifndef FOR_GPU // Asking would start the driver, which children could then not use.
  if (acc_get_device_type() == acc_device_sim)
    CHECK_STOPS(out_of_memory);
#endif
  CHECK_STOPS(mapped_twice);
  CHECK_STOPS(null_argument);
  return check_status();
}
