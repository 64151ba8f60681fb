/* One part of a program, as the compiler would emit it. -DPART names its functions. */
#include "../../../runtime/core/abi.h"

#include <openacc.h>

#ifndef LEVEL
#define LEVEL ACCGO_ABI_LEVEL
#endif
#ifndef DEVICES
#define DEVICES (ACCGO_HOST | ACCGO_MULTICORE | ACCGO_SIM)
#endif

#define JOIN(part, name) part##_##name
#define NAME(part, name) JOIN(part, name)

static const struct accgo_module module = {LEVEL, "part.c", DEVICES, ACCGO_SIM};
static const struct accgo_site site = {"part.c", "", "declare", 1, 1, 0, 0};
static int declared[4];

__attribute__((constructor)) static void load(void) {
  accgo1_register(&module);
  struct accgo_item item = {"declared", ACCGO_TO, declared, sizeof declared};
  accgo1_declare(&module, &(struct accgo_directive){&site, ACCGO_ASYNC_SYNC, .item_count = 1, &item});
}

__attribute__((destructor)) static void unload(void) { accgo1_unregister(&module); }

void NAME(PART, enter)(int *data) { acc_copyin_async(data, sizeof *data, 1); }

int NAME(PART, sees)(int *data) { return acc_is_present(data, sizeof *data); }

int *NAME(PART, declared)(void) { return declared; }

const char *NAME(PART, runtime)(void) { return acc_get_property_string(0, acc_device_current, acc_property_driver); }
