// A constant table of pointers leads to the device's copies of strings, tables and variables.
// with: constant_tables_library.c
// also: -O0 -g
// language: c
#include "check.h"
#include <openacc.h>
#include <stddef.h>
#include <string.h>

static const char *const days[] = {"mon", "tue", [3] = "a\0b", &"prefix"[3]};
static const char *const greeting = "hello";
static const wchar_t *const wide[] = {L"one", L"\x100two"};

static void strings(void) {
  static const char *const local[2][2] = {{"a", "bb"}, {"ccc", "dddd"}};
  int got[6], lengths[4];
#pragma acc serial
  {
    got[0] = days[1][2], got[1] = days[2] == NULL, got[2] = days[3][2], got[3] = days[4][-1];
    got[4] = greeting[4], got[5] = wide[1][3];
  }
  int want[6] = {'e', 1, 'b', 'e', 'o', 'o'};
  CHECK_EACH(i, 6, got[i], want[i]);
#pragma acc parallel loop
  for (int i = 0; i < 4; i++)
    lengths[i] = (int)strlen(local[i / 2][i % 2]);
  CHECK_EACH(i, 4, lengths[i], i + 1);
}

struct element {
  const char *name;
  const double *masses;
  const struct element *next;
};
static const double helium[] = {3, 4};
static const struct element ring[] = {
    {"H", (const double[]){1, 2}, &ring[1]},
    {"He", helium, &ring[0]},
};
static const struct element *const periods[] = {ring + 1,
                                                &(const struct element){"Li", helium + 1, ring}};
static const struct __attribute__((packed)) {
  char tag;
  union {
    long number;
    const char *text;
  } value;
} tagged[] = {{0, {7}}, {1, {.text = "packed"}}};

#pragma acc routine seq
static double weigh(const struct element *e) {
  return e->masses[0] + e->next->masses[1] + e->name[1];
}

static void nested(void) {
  double weights[2];
  int same[2], letter[1];
#pragma acc parallel loop
  for (int i = 0; i < 2; i++) {
    weights[i] = weigh(periods[i]);
    same[i] = ring[i].next->next == &ring[i] && ring[1].masses == helium;
  }
  CHECK(weights[0] == 3 + 2 + 'e' && weights[1] == 4 + 2 + 'i' && same[0] && same[1]);
#pragma acc serial
  letter[0] = tagged[1].value.text[tagged[0].value.number - 2];
  CHECK_EQ(letter[0], 'd');
}

static int left[2], right[2];
static int *const sides[] = {left, right + 1};

static void to_variables(void) {
  for (int round = 1; round <= 2; round++) {
    // This moves the variables' copies.
    void *taken = acc_malloc(sizeof left * round);
#pragma acc parallel loop copy(left, right) async(round)
    for (int i = 0; i < 2; i++)
      *sides[i] += 10 + i;
#pragma acc wait
    CHECK(left[0] == 10 * round && right[1] == 11 * round);
    acc_free(taken);
  }
}

static void copied_back(void) {
  const char *chosen[2], *last = NULL;
  struct element elements[2];
  int *places[2];
#pragma acc parallel loop copyin(left, right)
  for (int i = 0; i < 2; i++)
    chosen[i] = days[1 - i], elements[i] = ring[i], places[i] = sides[i];
  CHECK(chosen[0] == days[1] && chosen[1] == days[0]);
  CHECK(elements[1].masses == helium && elements[1].next == ring);
  CHECK(places[0] == left && places[1] == right + 1);
#pragma acc kernels
  last = days[3] + 1;
  CHECK(last == days[3] + 1);
}

static void copied_as_bytes(void) {
  struct element elements[2];
  struct __attribute__((packed)) {
    char tag;
    const char *text;
  } packed[2];
#pragma acc parallel loop copyout(elements, packed)
  for (int i = 0; i < 2; i++) {
    memcpy(&elements[i], &ring[i], sizeof *ring);
    packed[i].text = days[i];
  }
  CHECK(elements[1].name == ring[1].name && elements[1].next == ring);
  CHECK(packed[0].text == days[0] && packed[1].text == days[1]);
}

static void there_and_back(int queue) {
  const char *chosen[2];
  char got[2];
#pragma acc data create(chosen)
  {
#pragma acc parallel loop async(queue)
    for (int i = 0; i < 2; i++)
      chosen[i] = days[i];
#pragma acc update self(chosen) async(queue)
#pragma acc update device(chosen) async(queue)
#pragma acc parallel loop async(queue) copyout(got)
    for (int i = 0; i < 2; i++)
      got[i] = chosen[i] == days[i] ? chosen[i][0] : 0;
#pragma acc wait
  }
  CHECK(got[0] == 'm' && got[1] == 't' && chosen[1] == days[1]);
}

static const int ones[] = {1, 2, 3, 4}, tens[] = {10, 20, 30, 40},
                 hundreds[] = {100, 200, 300, 400};
static const int *const scales[] = {ones, tens, hundreds};

// The end of one of these arrays is likely to be the start of another.
static void ends_of_arrays(void) {
  for (int k = 0; k < 3; k++) {
    const int *begin = scales[k], *end = begin + 4;
    int mapped = 0, lasting = 0;
#pragma acc serial copyin(begin[0:4]) copy(mapped)
    for (const int *p = begin; p < end; p++)
      mapped += *p;
#pragma acc parallel loop reduction(+:lasting)
    for (int i = 0; i < end - begin; i++)
      lasting += begin[i] * scales[0][0];
    CHECK_EQ(mapped, 10 * *begin);
    CHECK_EQ(lasting, 10 * *begin);
#pragma acc parallel loop reduction(+:lasting)
    for (int i = 1; i <= 4; i++)
      lasting += end[-i];
    CHECK_EQ(lasting, 20 * *begin);
  }
}

// The linker makes one of these strings the tail of the other.
static void merged_strings(void) {
  static const char *const types[] = {"unsigned int", "int"};
  const char *word = strchr(types[0], ' ') + 1;
  long got[2];
#pragma acc serial
  got[0] = word - types[0], got[1] = word[-1];
  CHECK(got[0] == 9 && got[1] == ' ');
}

static const char *const declared[] = {"x", "y"};
#pragma acc declare copyin(declared)

static void in_clauses(void) {
  char got[2][3];
#pragma acc enter data copyin(ring)
#pragma acc parallel loop copyin(days[0:2]) present(ring)
  for (int i = 0; i < 2; i++)
    got[i][0] = days[i][0], got[i][1] = ring[i].next->name[1], got[i][2] = declared[i][0];
#pragma acc exit data delete(ring)
  CHECK(memcmp(got, "mext\0y", sizeof got) == 0);
}

#pragma acc routine seq
const char *name_of(int i);

static void in_another_file(void) {
  char got[2];
#pragma acc parallel loop
  for (int i = 0; i < 2; i++)
    got[i] = name_of(i)[1];
  CHECK(got[0] == 'b' && got[1] == 'd');
}

int main(void) {
  for (int round = 0; round < 2; round++) {
    in_another_file();
    strings();
    nested();
    in_clauses();
    acc_shutdown(acc_get_device_type());
    acc_init(acc_get_device_type());
  }
  to_variables();
  copied_back();
  copied_as_bytes();
  there_and_back(acc_async_sync);
  there_and_back(1);
  ends_of_arrays();
  merged_strings();
  return check_status();
}
