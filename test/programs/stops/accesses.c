// sim stops, with the line and the name, wherever a GPU would fault.
// devices: sim
#include "stops.h"

enum { N = 16 };
struct vector {
  int n;
  int *v;
};
static int values[N];
static const int constants[N] = {1};
static volatile int past_the_end = N;

#pragma acc routine seq
static int first(const struct vector *s) {
  return s->v[0]; // The routine's access.
}
enum { ROUTINE_LINE = __LINE__ - 2 };

static void member_to_heap(void) {
  struct vector s = {N, malloc(sizeof values)};
  WILL_SAY("writes 's.v'"), WILL_REPORT(acc_error_execution),
      WILL_SAY("accesses.c:%d", __LINE__ + 3);
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    s.v[i] = i;
}

// C++ inlines the routine, and so has the caller's name for the struct.
#ifdef __cplusplus
#define READS_MEMBER "reads 's.v'"
#else
#define READS_MEMBER "reads 's->v'"
#endif

static void follow_in_routine(int *target) {
  struct vector s = {N, target};
  WILL_SAY(READS_MEMBER), WILL_SAY("accesses.c:%d", ROUTINE_LINE), WILL_NAME_NEXT_LINE();
#pragma acc serial
  values[0] = first(&s);
}

static void routine_to_stack(void) { follow_in_routine((int[N]){0}); }
static void routine_to_constant(void) { follow_in_routine((int *)constants); }

static void routine_to_null(void) {
  WILL_SAY("null");
  follow_in_routine(NULL);
}

static void one_too_far(void) {
  int *p = values, n = past_the_end;
  WILL_SAY("'p', at byte 64 of the 64"), WILL_NAME_NEXT_LINE();
#pragma acc parallel loop copy(p[0:N]) async
  for (int i = 0; i <= n; i++) {
#pragma acc atomic
    p[i]++;
  }
#pragma acc wait
}

static void misaligned(void) {
  int *p = (int *)((char *)values + past_the_end + 2);
  WILL_SAY("writes 'p'"), WILL_SAY("not aligned to 4 bytes"), WILL_NAME_NEXT_LINE();
#pragma acc serial copy(values)
  *p = 1;
}

static int *const to_variable[] = {values};

static void table_to_absent_variable(void) {
  int i = past_the_end - N;
  WILL_SAY("writes 'to_variable[i]'"), WILL_NAME_NEXT_LINE();
#pragma acc serial
  *to_variable[i] = 1;
}

static void after_acc_free(void) {
  int *d = acc_malloc(sizeof values);
#pragma acc serial deviceptr(d)
  d[0] = 1;
  acc_free(d);
  WILL_SAY("'d'"), WILL_NAME_NEXT_LINE();
#pragma acc serial deviceptr(d)
  d[0] = 2;
}

static void on_another_device(void) {
  int *d = acc_malloc(sizeof values);
  acc_set_device_num(1, acc_device_sim);
  WILL_SAY("'d'"), WILL_NAME_NEXT_LINE();
#pragma acc serial deviceptr(d)
  memset(d, 0, sizeof values);
}

static void range_runs_off(void) {
  char *page = mmap(NULL, 1 << 17, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(page, 1 << 16, PROT_READ | PROT_WRITE);
  WILL_SAY("'page[0:"), WILL_SAY("runs off"), WILL_NAME_NEXT_LINE();
#pragma acc parallel loop
  for (int i = 0; i < 1 << 17; i++)
    page[i] = 1;
}

static void printed_from_table(void) {
  static const char *labels[] = {"first", NULL};
#pragma acc serial
  printf("<%s>\n", labels[1]);
  WILL_SAY("the argument of printf"), WILL_NAME_NEXT_LINE();
#pragma acc serial
  printf("%*d%% %s\n", 2, 3, labels[0]);
}

static void swapped_copy(void) {
  WILL_SAY("acc_memcpy_to_device"), WILL_SAY("destination");
  acc_memcpy_to_device(values, acc_malloc(sizeof values), sizeof values);
}

static void say_handled(char *message) {
  fprintf(stderr, "handled <%.12s>\n", strstr(message, "'values'"));
}

static void error_routine(void) {
  acc_set_error_routine(say_handled);
  WILL_SAY("handled <'values'");
#pragma acc update self(values)
}

static void warn_often(void) {
  for (int i = 0; i < 3; i++)
    acc_set_device_type(acc_device_radeon);
}

static void warning_is_given_once(void) {
  char output[4096];
  run_in_child(warn_often, output, sizeof output);
  const char *warning = strstr(output, "warning");
  CHECK(warning && !strstr(warning + 1, "warning"));
}

int main(void) {
  CHECK_STOPS(member_to_heap);
  CHECK_STOPS(routine_to_stack);
  CHECK_STOPS(routine_to_constant);
  CHECK_STOPS(routine_to_null);
  CHECK_STOPS(one_too_far);
  CHECK_STOPS(misaligned);
  CHECK_STOPS(table_to_absent_variable);
  CHECK_STOPS(after_acc_free);
  CHECK_STOPS(on_another_device);
  CHECK_STOPS(range_runs_off);
  CHECK_STOPS(printed_from_table);
  CHECK_STOPS(swapped_copy);
  CHECK_STOPS(error_routine);
  warning_is_given_once();
  return check_status();
}
