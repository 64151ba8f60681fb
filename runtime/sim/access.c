/* Keeps kernels on sim to the memory that a GPU could reach. The compiler puts a call before each access that is not
 * plainly of a local variable. */
#include "../core/entry_points.h"
#include "../core/error.h"
#include "../core/managed.h"
#include "../core/needs.h"
#include "../core/readable.h"
#include "../core/sanitizer.h"
#include "sim.h"

#include <inttypes.h>
#include <stdlib.h>

/* Host memory that stands for a GPU's own: its heap, and its copies of constants. */
struct lent_memory {
  struct node node;
  size_t size;
  bool is_writable;
};

static struct tree lent_memories;
static pthread_mutex_t lent_lock = PTHREAD_MUTEX_INITIALIZER;

/* Ranges that were found valid, by the site that last used them and by their pages. */
enum { CACHED_RANGES = 64 };
struct valid_range {
  struct sim_range range;
  bool is_writable;
};
static _Thread_local struct range_cache {
  const struct device *device;
  uint64_t releases;
  struct valid_range by_site[CACHED_RANGES], by_page[CACHED_RANGES];
} range_cache;

static bool range_holds(struct sim_range range, uintptr_t address, size_t size) {
  return address >= range.start && address < range.end && size <= range.end - address;
}

static bool range_allows(const struct valid_range *valid, uintptr_t address, size_t size, bool is_write) {
  return range_holds(valid->range, address, size) && (valid->is_writable || !is_write);
}

static struct valid_range lent_before(const void *address) {
  struct valid_range found = {0};
  pthread_mutex_lock(&lent_lock);
  const struct lent_memory *lent = (struct lent_memory *)tree_at_or_below(&lent_memories, address);
  if (lent)
    found =
        (struct valid_range){{(uintptr_t)lent->node.key, (uintptr_t)lent->node.key + lent->size}, lent->is_writable};
  pthread_mutex_unlock(&lent_lock);
  return found;
}

static void lend(const void *address, size_t size, bool is_writable) {
  struct lent_memory *lent = allocate_record(sizeof *lent);
  *lent = (struct lent_memory){.size = size, .is_writable = is_writable};
  pthread_mutex_lock(&lent_lock);
  tree_insert(&lent_memories, &lent->node, address);
  pthread_mutex_unlock(&lent_lock);
}

void sim_allow_reading(const void *host, size_t size) {
  /* An array that a file declares with no length reaches as far as the next thing that is lent. */
  if (size == 0)
    size = PTRDIFF_MAX >> 32;
  if (!range_holds(lent_before(host).range, (uintptr_t)host, size))
    lend(host, size, false);
}

void rt_accgo1_gpu_constant(const void *address, int64_t size) {
  static _Thread_local const void *recent[CACHED_RANGES];
  const void **slot = &recent[(uintptr_t)address % (CACHED_RANGES - 1)];
  if (*slot == address)
    return;
  *slot = address;
  if (size > 0)
    sim_allow_reading(address, (size_t)size);
}

void rt_accgo1_gpu_heap(const void *freed, const void *memory, int64_t size) {
  pthread_mutex_lock(&lent_lock);
  struct node *node = freed ? tree_find(&lent_memories, freed) : NULL;
  if (node) {
    tree_remove(&lent_memories, node);
    sim_releases++;
  }
  pthread_mutex_unlock(&lent_lock);
  free(node);
  if (memory)
    lend(memory, (size_t)size, true);
}

/* The memory that a device may use around an address, or an empty range. */
static struct valid_range find_valid_range(const struct device *device, const void *address) {
  uintptr_t at = (uintptr_t)address;
  for (int number = 0; number < SIM_DEVICE_COUNT; number++) {
    struct sim_range range = sim_allocation_before(device_at(device->driver, number), address);
    if (range_holds(range, at, 1) && (number == device->number || is_managed(address)))
      return (struct valid_range){range, true};
  }
  struct valid_range found = lent_before(address);
  if (range_holds(found.range, at, 1))
    return found;
  uintptr_t page = at & -SMALLEST_PAGE;
  if (device_shares(device, address) && !is_managed(address) && readable_bytes(address, 1) == 1)
    return (struct valid_range){{page, page + SMALLEST_PAGE}, true};
  return (struct valid_range){0};
}

/* Says where an invalid address is. */
static void describe_address(struct message *message, const struct device *device, const char *address,
                             const char *base) {
  enum { NEAR = 4096 };
  struct sim_range own = find_valid_range(device, base).range;
  /* The base of a section that does not start at 0 lies before it. */
  for (size_t i = 0; i < 2 && own.start == own.end; i++) {
    struct sim_range near = sim_allocation_before(device, address + i * NEAR);
    if (near.start != 0 && (uintptr_t)address < near.end + NEAR && near.start - (uintptr_t)base < (1U << 20))
      own = near;
  }
  uintptr_t at = (uintptr_t)address;
  if (range_holds(own, at, 1) && !find_valid_range(device, address).is_writable)
    message_add(message,
                "which is read-only on the device; a variable that routines write needs a 'declare' directive");
  else if (own.start != own.end && at < own.start)
    message_add(message, "%zu bytes before the %zu that are on the device%s", own.start - at, own.end - own.start,
                range_holds(own, (uintptr_t)base, 1) ? ""
                                                     : ", unless it is a host pointer that no clause has attached");
  else if (own.start != own.end)
    message_add(message, "at byte %zu of the %zu that are on the device", at - own.start, own.end - own.start);
  else if ((uintptr_t)base < SMALLEST_PAGE)
    message_add(message, "which is null on the device");
  else if (readable_bytes(address, 1) == 1)
    message_add(message,
                "which leads out of the device's memory; a data clause must name all that is used of its target");
  else
    message_add(message, "at %p, which is not valid on the device", (const void *)address);
}

static void name_the_access(struct message *message, const struct accgo_site *site, bool is_write) {
  message_add(message, "a region on sim device %d %s '%s', ", this_thread.running->device->number,
              is_write ? "writes" : "reads", site->name);
}

static _Noreturn void fail_in_region(struct message *message, const struct accgo_site *site) {
  const struct accgo_site *region = this_thread.running->site;
  message_add(message, "\naccgo: ");
  message_add_site(message, region);
  message_add(message, ": note: in this '%s'", region->name);
  fail(site, acc_error_execution, "%s", message->text);
}

static _Noreturn void fail_on_access(const struct accgo_site *site, const char *address, const char *base,
                                     bool is_write) {
  const struct execution *execution = this_thread.running;
  sim_fail_if_absent(execution->site, address);
  struct message message = {0};
  name_the_access(&message, site, is_write);
  describe_address(&message, execution->device, address, base);
  fail_in_region(&message, site);
}

__attribute__((noinline)) static _Noreturn void fail_on_alignment(const struct accgo_site *site, const void *address,
                                                                  int64_t alignment, bool is_write) {
  struct message message = {0};
  name_the_access(&message, site, is_write);
  message_add(&message, "at %p, which is not aligned to %" PRId64 " bytes as its type requires", address, alignment);
  fail_in_region(&message, site);
}

__attribute__((noinline)) static void check_uncached(const struct accgo_site *site, const char *address,
                                                     const char *base, size_t size, bool is_write,
                                                     struct valid_range *of_site) {
  /* AddressSanitizer keeps local variables on a stack of its own. */
  if (size == 0 || sim_is_thread_memory(address) || sanitizer_is_fake_stack(address))
    return;
  uintptr_t at = (uintptr_t)address;
  struct valid_range *of_page = &range_cache.by_page[at / SMALLEST_PAGE % CACHED_RANGES];
  if (!range_holds(of_page->range, at, 1))
    *of_page = find_valid_range(range_cache.device, address);
  *of_site = *of_page;
  bool spans_pages = device_shares(range_cache.device, address) && !is_managed(address);
  if (!range_allows(of_page, at, spans_pages ? 1 : size, is_write))
    fail_on_access(site, address, base, is_write);
}

void rt_accgo1_gpu_access(const struct accgo_site *site, const void *address, const void *base, int64_t size,
                          int64_t alignment, int64_t is_write) {
  struct range_cache *cache = &range_cache;
  const struct device *device = this_thread.running->device;
  uint64_t releases = atomic_load_explicit(&sim_releases, memory_order_relaxed);
  if (cache->releases != releases || cache->device != device)
    *cache = (struct range_cache){.device = device, .releases = releases};
  struct valid_range *of_site = &cache->by_site[(uintptr_t)site / sizeof *site % CACHED_RANGES];
  if (!range_allows(of_site, (uintptr_t)address, (size_t)size, is_write))
    check_uncached(site, address, base, (size_t)size, is_write, of_site);
  if ((uintptr_t)address & (uintptr_t)(alignment - 1))
    fail_on_alignment(site, address, alignment, is_write);
}
