/* Puts the runtime together. This is the only file that names every device, the profiler and the checker. */
#include "own_entries.h"
#include "../core/components.h"
#include "../cpu/cpu.h"
#include "../nvidia/nvidia.h"
#include "../omptarget/omptarget.h"
#include "../profile/profile.h"
#include "../sim/sim.h"

#ifdef ACCGO_CHECKED
#include "../check/tables.h"

static const struct components own_components = {
    .drivers = {&host_driver, &multicore_driver, &omptarget_driver, &checked_sim_driver, &nvidia_driver},
    .start_profiler = profile_start,
    .checker = &checker_functions,
};
#else
static const struct components own_components = {
    .drivers = {&host_driver, &multicore_driver, &omptarget_driver, &sim_driver, &nvidia_driver},
    .start_profiler = profile_start,
};
#endif

/* Every thread of a kernel on sim calls the accgo1_gpu_ functions, and always within another entry point. The compiler
 * folds this test. */
#define IS_GPU_INTRINSIC(name) (__builtin_strncmp(#name, "accgo1_gpu_", sizeof "accgo1_gpu_" - 1) == 0)

/* All other entry points install the components. A constructor would be too late: one in another library may elect
 * this copy, and call any entry point, before this library's constructors have run. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define ENTRY(result, name, parameters, arguments)                                                                     \
  static result enter_##name parameters {                                                                              \
    if (!IS_GPU_INTRINSIC(name))                                                                                       \
      components_install(&own_components);                                                                             \
    return rt_##name arguments;                                                                                        \
  }
#define ROUTINE ENTRY
#define ALIAS(name, routine)
#include "../core/entry_points.def"
/* NOLINTEND(bugprone-macro-parentheses) */

const struct entry_table own_entries = {
#define ENTRY(result, name, parameters, arguments) enter_##name,
#define ROUTINE ENTRY
#define ALIAS(name, routine)
#include "../core/entry_points.def"
};
