// Plays random data directives from a seed, and prints presence and contents after each. Any two
// devices with their own memory must print the same. With a third argument, some directives give
// way to their OpenMP twins.
#include <openacc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define ACC(...) PRAGMA(acc __VA_ARGS__)
#define EITHER(openacc, openmp) \
  if (below(2) && mixes_models) { \
    PRAGMA(omp target openmp) \
  } else { \
    ACC(openacc) \
  }

enum { ARRAYS = 3, LENGTH = 12, STEPS = 60, DEEPEST = 4 };

static int arrays[ARRAYS][LENGTH];
static uint64_t state;
static int steps_left, next_value;
static bool mixes_models;

static int below(int limit) {
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (int)(state >> 33) % limit;
}

struct section {
  int *array, first, count;
};

static struct section part_of(struct section whole) {
  int count = 1 + below(whole.count);
  return (struct section){whole.array, whole.first + below(whole.count - count + 1), count};
}

static bool is_present(struct section s) {
  return acc_is_present(s.array + s.first, s.count * sizeof(int));
}

static bool is_absent(struct section s) {
  for (int i = 0; i < s.count; i++)
    if (acc_is_present(s.array + s.first + i, sizeof(int)))
      return false;
  return true;
}

// A section that is partly present would be an error.
static struct section any_section(void) {
  for (;;) {
    struct section s = part_of((struct section){arrays[below(ARRAYS)], 0, LENGTH});
    if (is_present(s) || is_absent(s))
      return s;
  }
}

static void show(const char *step) {
  printf("%s:", step);
  for (int *at = arrays[0], i = 0; i < ARRAYS * LENGTH; at++, i++) {
    int *memory = acc_deviceptr(at), copy;
    printf(" %d", *at);
    if (memory) {
      acc_memcpy_from_device(&copy, memory, sizeof copy);
      printf(acc_hostptr(memory) == at ? "/%d" : "/%d?", copy);
    }
  }
  printf("\n");
}

static void write_on_device(struct section s) {
  int *array = s.array, first = s.first, count = s.count, value = ++next_value;
  ACC(parallel loop copy(array [first:count]))
  for (int i = first; i < first + count; i++)
    array[i] = value;
}

static void play(int depth);

static void play_inside(struct section s, bool is_undefined, int depth) {
  if (is_undefined)
    write_on_device(s);
  show("begin");
  play(depth + 1);
}

static void structured(int depth) {
  struct section s = any_section(), a = part_of(s), b = part_of(s);
  int *p = s.array, first = s.first, count = s.count;
  bool is_new = !is_present(s);
  switch (below(is_new ? 6 : 7)) {
  case 0:
    ACC(data copy(p [first:count]))
    play_inside(s, false, depth);
    break;
  case 1:
    ACC(data copyin(p [first:count]))
    play_inside(s, false, depth);
    break;
  case 2:
    ACC(data copyout(p [first:count]))
    play_inside(s, is_new, depth);
    break;
  case 3:
    ACC(data create(zero : p [first:count]))
    play_inside(s, false, depth);
    break;
  case 4:
    ACC(data no_create(p [first:count]))
    play_inside(s, false, depth);
    break;
  case 5:
    ACC(data copyout(p [a.first:a.count], p [b.first:b.count]) copyin(p [first:count]))
    play_inside(s, false, depth);
    break;
  default:
    ACC(data present(p [first:count]))
    play_inside(s, false, depth);
  }
}

static const char *dynamic(void) {
  struct section s = any_section(), a = part_of(s), b = part_of(s);
  int *p = s.array, first = s.first, count = s.count;
  bool is_new = !is_present(s);
  switch (below(12)) {
  case 0:
  case 1:
    EITHER(enter data copyin(p [first:count]), enter data map(to : p [first:count]))
    return "copyin";
  case 2:
    EITHER(enter data create(p [first:count]), enter data map(alloc : p [first:count]))
    if (is_new)
      write_on_device(s);
    return "create";
  case 3:
    EITHER(exit data copyout(p [first:count]), exit data map(from : p [first:count]))
    return "copyout";
  case 4:
    EITHER(exit data delete(p [first:count]), exit data map(release : p [first:count]))
    return "delete";
  case 5:
    EITHER(exit data delete(p [first:count]) finalize, exit data map(delete : p [first:count]))
    return "delete finalize";
  case 6:
    ACC(exit data copyout(p [first:count]) finalize)
    return "copyout finalize";
  case 7:
    ACC(exit data copyout(p [a.first:a.count]) delete(p [first:count]) copyout(p [b.first:b.count]))
    return "copyout of parts";
  case 8:
    EITHER(update self(p [first:count]) if_present, update from(p [first:count]))
    return "update self";
  case 9:
    EITHER(update device(p [first:count]) if_present, update to(p [first:count]))
    return "update device";
  case 10:
    write_on_device(s);
    return "region";
  default:
    for (int i = first; i < first + count; i++)
      p[i] = ++next_value;
    return "host";
  }
}

static void play(int depth) {
  while (steps_left-- > 0 && (depth == 0 || below(5) > 0)) {
    if (depth < DEEPEST && below(4) == 0) {
      structured(depth);
      show("end");
    } else {
      show(dynamic());
    }
  }
}

int main(int count, char **arguments) {
  mixes_models = count > 3;
  for (int seed = atoi(arguments[1]); seed <= atoi(arguments[2]); seed++) {
    printf("seed %d\n", seed);
    state = seed, steps_left = STEPS, next_value = 0;
    for (int i = 0; i < ARRAYS * LENGTH; i++)
      arrays[i / LENGTH][i % LENGTH] = 0;
    play(0);
    for (int *at = arrays[0], i = 0; i < ARRAYS * LENGTH; at++, i++) {
      ACC(exit data delete(at [0:1]) finalize)
    }
  }
}
