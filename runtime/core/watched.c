#include "watched.h"
#include "attach.h"
#include "checker_table.h"
#include "constants.h"
#include "error.h"
#include "present.h"
#include "readable.h"

#include <stdlib.h>
#include <string.h>

/* The places in some host memory where a pointer may start. */
struct pointer_places {
  char *first, *end;
  size_t step;
};

static struct pointer_places places_in(char *host, size_t size, bool is_packed) {
  size_t step = is_packed ? 1 : sizeof(void *);
  return (struct pointer_places){host + -(uintptr_t)host % step, host + readable_bytes(host, size), step};
}

struct watched_download {
  struct device *device;
  uint64_t timestamp;
  uintptr_t lowest, highest; /* that such a pointer can be */
  char *host;
  size_t size;
  bool is_packed;
};

static char *host_for_watched(const struct watched_download *download, const char *value) {
  if ((uintptr_t)value < download->lowest || (uintptr_t)value > download->highest)
    return NULL;
  char *target = present_implicit_target_at(download->device, value, download->timestamp);
  if (!target)
    target = constant_host_at(download->device, value);
  if (target)
    return target;
  /* It may point just past an array. */
  char *last = present_implicit_target_at(download->device, value - 1, download->timestamp);
  return last ? last + 1 : NULL;
}

static void translate_watched(void *argument) {
  struct watched_download *download = argument;
  struct pointer_places places = places_in(download->host, download->size, download->is_packed);
  for (char *place = places.first; place + sizeof(void *) <= places.end; place += places.step) {
    char *value;
    memcpy(&value, place, sizeof value);
    char *target = host_for_watched(download, value);
    if (target)
      memcpy(place, &target, sizeof target);
  }
  free(download);
}

void watched_after_download(const struct action *action, struct entry *entry, char *host, size_t size) {
  const struct present_table *table = &action->device->table;
  struct watched_download *download = allocate_record(sizeof *download);
  *download = (struct watched_download){
      action->device, table->clock, table->implicit_start, table->implicit_end, host, size, entry->has_packed_pointers,
  };
  entry->has_given_pointers = true;
  submit_download_call(action, translate_watched, download, host, size);
}

/* The device's address for a byte that an implicit pointer may lead to, or null. */
static char *memory_for_watched(struct device *device, const char *host) {
  const struct entry *entry = present_first(device, host, 1);
  return entry && entry->is_implicit_target ? entry_translate(entry, host) : constant_memory(device, host, 1);
}

/* Spares most numbers the search. */
static bool may_be_address(const char *value) {
  return (uintptr_t)value >= SMALLEST_PAGE && (uintptr_t)value >> 56 == 0;
}

void watched_after_upload(const struct action *action, const struct entry *entry, char *host, size_t size) {
  struct device *device = action->device;
  if (!entry->has_given_pointers)
    return;
  /* The host's data is final only when earlier downloads have arrived. The checker has done those already. */
  if (!action->stream)
    action_complete(action);
  else if (!checker())
    device->driver->finish(action);
  struct pointer_places places = places_in(host, size, entry->has_packed_pointers);
  for (char *place = places.first; place + sizeof(void *) <= places.end; place += places.step) {
    char *value;
    memcpy(&value, place, sizeof value);
    if (!may_be_address(value) || attachment_at(device, place))
      continue;
    char *memory = memory_for_watched(device, value);
    char *last = memory ? NULL : memory_for_watched(device, value - 1);
    if (memory || last)
      submit_store(action, entry_translate(entry, place), memory ? memory : last + 1);
  }
}
