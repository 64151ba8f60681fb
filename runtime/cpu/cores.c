/* Counts the processors that the process may use, and tells what they can do. */
#include "cores.h"
#include "../core/entry_points.h"
#include "floating.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_PROCESSORS = 8192 };

static int processors_in_mask(void) {
  cpu_set_t mask[MAX_PROCESSORS / CPU_SETSIZE];
  if (sched_getaffinity(0, sizeof mask, mask) != 0)
    return (int)MAXIMUM(sysconf(_SC_NPROCESSORS_ONLN), 1);
  return CPU_COUNT_S(sizeof mask, mask);
}

/* The number in a given field of a file's first line, or 0. */
static long long read_field(const char *folder, const char *name, int field) {
  char path[PATH_MAX + 32], line[64];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "re");
  if (!file)
    return 0;
  const char *at = fgets(line, sizeof line, file);
  fclose(file);
  if (at && field > 0)
    at = strchr(at, ' ');
  return at ? strtoll(at, NULL, 10) : 0;
}

static long long quota_of(const char *folder, bool is_version_2) {
  long long quota = read_field(folder, is_version_2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
  if (quota <= 0)
    return INT_MAX;
  long long period = is_version_2 ? read_field(folder, "cpu.max", 1) : read_field(folder, "cpu.cfs_period_us", 0);
  return period > 0 ? (quota + period - 1) / period : INT_MAX;
}

/* The lowest quota of a cgroup and its ancestors, in processors. In a container, some of their folders are missing. */
static long long lowest_quota(const char *group, bool is_version_2) {
  const char *root = is_version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu";
  char folder[PATH_MAX];
  snprintf(folder, sizeof folder, "%s%s", root, group);
  long long least = quota_of(folder, is_version_2);
  char *path = folder + strlen(root);
  for (char *slash = strrchr(path, '/'); slash; slash = strrchr(path, '/')) {
    *slash = '\0';
    long long quota = quota_of(folder, is_version_2);
    least = MINIMUM(least, quota);
  }
  return least;
}

int usable_cores(void) {
  long long cores = processors_in_mask();
  FILE *groups = fopen("/proc/self/cgroup", "re");
  if (!groups)
    return (int)cores;
  /* Each line is NUMBER:CONTROLLERS:PATH, with no controllers for version 2. */
  for (char line[PATH_MAX]; fgets(line, sizeof line, groups);) {
    line[strcspn(line, "\n")] = '\0';
    const char *group = strstr(line, ":/");
    bool is_version_2 = strncmp(line, "0::", 3) == 0;
    if (group && (is_version_2 || strstr(line, ":cpu:") || strstr(line, "cpuacct"))) {
      long long quota = lowest_quota(group + 1, is_version_2);
      cores = MINIMUM(cores, quota);
    }
  }
  fclose(groups);
  return (int)cores;
}

/* Estimates the total of the usable processors' L3 caches, taking each to be like the first processor's. */
static int64_t measure_caches(void) {
  const char *folder = "/sys/devices/system/cpu/cpu0/cache/index3";
  long long kilobytes = read_field(folder, "size", 0);
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/shared_cpu_map", folder);
  FILE *map = fopen(path, "re");
  if (!map)
    return INT64_MAX;
  int sharers = 0;
  for (char word[16]; fscanf(map, "%15[0-9a-f],", word) == 1;)
    sharers += __builtin_popcountll(strtoull(word, NULL, 16));
  fclose(map);
  if (kilobytes <= 0 || sharers == 0)
    return INT64_MAX;
  return kilobytes * 1024 * ((processors_in_mask() + sharers - 1) / sharers);
}

int64_t rt_accgo1_cache_bytes(void) {
  static _Atomic int64_t bytes;
  if (bytes == 0)
    bytes = measure_caches();
  return bytes;
}

int64_t rt_accgo1_has_default_modes(void) { return are_default_modes(floating_modes()); }

int64_t rt_accgo1_vector_bytes(void) {
#ifdef __x86_64__
  bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
                  __builtin_cpu_supports("popcnt");
  if (has_avx2 && rt_accgo1_has_default_modes()) {
    bool has_avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd");
    return has_avx512 ? 64 : 32;
  }
#endif
  return 16;
}
