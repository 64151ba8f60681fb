// Accesses outside a section, and through a pointer to the other side's memory.
#include <openacc.h>
#include <stdlib.h>

enum { N = 100 };
static volatile double sink;

struct vector {
  int count;
  double *data;
};

static void past_each_end(double *a, double *b) {
#pragma acc parallel loop copyin(a[1:N - 2]) copyout(b[1:N - 2]) // NOTE "copyin(a[1:N-2])"
  for (int i = 1; i < N - 1; i++) {
    b[i] = a[i - 1];  // FAULT out-of-section "'a[0]'" "a[1] to a[98]" <start>=0 <length>=N
    b[i] += a[i + 1]; // SAME
  }
}

static void into_another_array(void) {
  static double a[10] = {0}, b[10] = {0};
#pragma acc serial copy(a, b)
  a[b - a] = 1; // FAULT out-of-section "a[0] to a[9]" <index>=0
}

#pragma acc routine seq
static void set(double *row, int index) {
  row[index] = 1; // FAULT out-of-section "'a[10]'" "'row'" <start>=0 <length>=11
}

static void in_a_routine(double *a) {
#pragma acc serial copy(a[0:10])
  set(a + 5, 5);
}

static void member_left_out(void) {
  struct {
    int first[4], second[4];
  } pair = {0};
  int *both = pair.first;
#pragma acc serial copy(pair.first) default(present)
  both[5] = 1; // FAULT out-of-section "'both[5]'" <member>=pair.second
}

static void shallow_copy(double *a) {
  struct vector v = {N, a};
#pragma acc parallel loop copy(v) // NOTE "copied the pointer"
  for (int i = 2; i < v.count; i++)
    v.data[i] = 0; // FAULT host-pointer "'v.data[2]'" "copy(v.data[0:<length>])" <length>=N
}

static void update_of_a_whole_struct(double *a) {
  struct vector v = {N, a};
  double *rows[1] = {a + 50};
#pragma acc data copyin(v, v.data[0:10], rows[0:1][0:10])
  {
#pragma acc update device(v.count, v.data[0:10], rows[0:1][0:10])
#pragma acc update device(v) // FAULT host-pointer "upload" "'v.data' is attached" <members>=v.count
#pragma acc update self(v)   // FAULT device-pointer "download" "only the members" <members>=v.count
  }
}

static void not_attached(double *a) {
  struct vector list[1] = {{N, a}};
#pragma acc data copyin(list, a[0:N])
#pragma acc serial copyout(sink)
  for (int i = 0; i < 1; i++)
    sink = list[i].data[3]; // FAULT host-pointer "data[3]'" "attach("
}

#pragma acc routine seq
static double element(const double *values, int index) {
  return values[index]; // FAULT host-pointer "'values[4]'" "not present" "copyin(a[0:" <length>=N
}

static void absent(double *a) {
#pragma acc serial copyout(sink) default(present)
  sink = element(a, 4);
}

static void device_pointer_on_the_host(void) {
  double *memory = acc_malloc(N * sizeof *memory);
  memory[5] = 1; // FAULT device-pointer "'memory[5]'"
  acc_free(memory);
}

static void by_a_routine(double *a) {
  acc_copyin(a, 4 * sizeof *a);
#pragma acc serial default(present) copyout(sink)
  sink = a[4]; // FAULT out-of-section "a[0] to a[3]" <bytes>=40
  acc_delete(a, 4 * sizeof *a);
}

static void null_pointer(double *a) {
  double *unset = NULL;
#pragma acc serial default(present)
  unset[1] = 1; // FAULT out-of-section "null or invalid" <address>=a <length>=2
}

static void update_of_a_struct_by_a_routine(double *a) {
  struct vector w = {N, a};
#pragma acc data copyin(w, w.data[0:10])
  {
    acc_update_device(&w, sizeof w); // FAULT host-pointer "'w.data' is attached" <members>=w.count
  }
}

int main(void) {
  double *a = calloc(N, sizeof *a), *b = calloc(N, sizeof *b);
  past_each_end(a, b);
  into_another_array();
  in_a_routine(a);
  member_left_out();
  shallow_copy(a);
  update_of_a_whole_struct(a);
  not_attached(a);
  absent(a);
  device_pointer_on_the_host();
  by_a_routine(a);
  null_pointer(a);
  update_of_a_struct_by_a_routine(a);
  free(a);
  free(b);
}
