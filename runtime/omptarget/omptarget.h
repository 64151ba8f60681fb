/* The omptarget device: what it uses of LLVM's libomptarget, and what its files share. */
#ifndef ACCGO_OMPTARGET_H
#define ACCGO_OMPTARGET_H

#include "../core/device.h"
#include "../core/foreign_table.h"

extern const struct driver omptarget_driver;

/* libomptarget's flags that accgo's items do not have. */
#define OMPTARGET_RETURN_BASE INT64_C(0x40)
/* The item leaves the reference counts alone. It is copied back if one more exit would end it. */
#define OMPTARGET_MEMBER (INT64_C(1) << 48)

struct omptarget_location;

typedef void omptarget_mapper(const struct omptarget_location *location, int64_t device, int32_t count, void **bases,
                              void **starts, int64_t *sizes, int64_t *flags, const char **names, void **mappers);

/* In the order of the names in library.c. */
extern struct omptarget_functions {
  omptarget_mapper *begin, *end, *update;
  void (*start)(void);
  void (*start_all_devices)(void);
  int (*count_devices)(void);
  int (*host_number)(void);
  void *(*mapped_pointer)(const void *host, int device);
  void *(*allocate)(size_t size, int device);
  void (*release)(void *memory, int device);
  int (*copy)(void *target, const void *source, size_t size, size_t target_offset, size_t source_offset,
              int target_device, int source_device);
  int (*associate)(const void *host, const void *memory, size_t size, size_t offset, int device);
  int (*disassociate)(const void *host, int device);
} omptarget;

/* Loads the library on the first call. */
int omptarget_count_devices(void);

/* Why there is no device. */
const char *omptarget_why_absent(void);

/* Gives one item to begin, end or update. Returns its base, which OMPTARGET_RETURN_BASE changes. */
void *omptarget_map(omptarget_mapper *mapper, const struct action *action, const struct span *span, int64_t flags);

/* The device address of a byte, or null. */
static inline char *omptarget_lookup(const struct device *device, const void *host) {
  return omptarget.mapped_pointer(host, device->number);
}

/* Whether libomptarget still has an entry's data where it was. */
bool omptarget_is_current(const struct entry *entry);

/* Drops the entries whose memory libomptarget has just handed out again. */
void omptarget_reclaim(struct device *device, const char *memory, size_t size);

void omptarget_refresh(struct device *device, const void *host, size_t size);
struct entry *omptarget_find_section(struct device *device, const void *base);

extern const struct foreign_table omptarget_table;

#endif
