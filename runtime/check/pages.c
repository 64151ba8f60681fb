#include "pages.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ADDRESS_BITS = 48, ZONE_BITS = 30, HOST_PAGE = 4096, FILL_UNIT = 4, GUARD_WORD = 8 };

struct lost_page {
  struct loss *losses;
  int loss_count, marked;
  uint8_t which[HOST_PAGE]; /* one more than an index in losses, or 0 */
  /* Code that is not instrumented may overwrite a loss, which shows as another value. */
  char values[HOST_PAGE];
};

struct host_page {
  atomic_int watchers;
  int transfers;
  struct lost_page *lost;
};

/* The records for one gigabyte of addresses. It is mapped lazily, so only the parts that are touched take memory. */
struct zone {
  struct host_page pages[(1 << ZONE_BITS) / HOST_PAGE];
  uint8_t filled[(1 << ZONE_BITS) / FILL_UNIT / CHAR_BIT];
};

static _Atomic(struct zone *) zones[1 << (ADDRESS_BITS - ZONE_BITS)];

static _Atomic(struct zone *) *zone_slot(const char *host) {
  return &zones[((uintptr_t)host >> ZONE_BITS) % COUNT_OF(zones)];
}

static size_t zone_offset(const char *host) { return (uintptr_t)host % (1 << ZONE_BITS); }

static struct zone *make_zone(const char *host) {
  struct zone *zone = *zone_slot(host);
  if (zone)
    return zone;
  struct zone *made =
      mmap(NULL, sizeof *zone, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (made == MAP_FAILED)
    fail(NULL, acc_error_out_of_memory, "out of host memory for the checker");
  if (atomic_compare_exchange_strong(zone_slot(host), &zone, made))
    return made;
  munmap(made, sizeof *made);
  return zone;
}

static struct host_page *find_page(const char *host) {
  struct zone *zone = *zone_slot(host);
  return zone ? &zone->pages[zone_offset(host) / HOST_PAGE] : NULL;
}

static struct host_page *make_page(const char *host) { return &make_zone(host)->pages[zone_offset(host) / HOST_PAGE]; }

static size_t page_offset(const char *host) { return (uintptr_t)host % HOST_PAGE; }

#define FOR_EACH_PAGE(at, host, size)                                                                                  \
  for (const char *(at) = (host); (size_t)((at) - (host)) < (size); (at) += HOST_PAGE - page_offset(at))

static size_t rest_in_page(const char *at, const char *end) {
  return MINIMUM((size_t)(end - at), HOST_PAGE - page_offset(at));
}

bool is_watched(const char *host, size_t size) {
  FOR_EACH_PAGE(at, host, size) {
    const struct host_page *page = find_page(at);
    if (page && page->watchers > 0)
      return true;
  }
  return false;
}

/* Threads may lose each other's bits, which at worst delays a report. */
void mark_filled(const char *host, size_t size, bool is_filled) {
  FOR_EACH_PAGE(at, host, size) {
    struct zone *zone = is_filled ? make_zone(at) : *zone_slot(at);
    size_t unit = zone_offset(at) / FILL_UNIT;
    size_t end = (zone_offset(at) + rest_in_page(at, host + size) + FILL_UNIT - 1) / FILL_UNIT;
    while (zone && unit < end) {
      size_t count = MINIMUM(end - unit, CHAR_BIT - unit % CHAR_BIT);
      unsigned bits = ((1U << count) - 1) << unit % CHAR_BIT;
      uint8_t *byte = &zone->filled[unit / CHAR_BIT];
      uint8_t old = __atomic_load_n(byte, __ATOMIC_RELAXED);
      uint8_t new = (uint8_t)(is_filled ? old | bits : old & ~bits);
      if (new != old)
        __atomic_store_n(byte, new, __ATOMIC_RELAXED);
      unit += count;
    }
  }
}

bool is_filled(const char *host) {
  const struct zone *zone = *zone_slot(host);
  size_t unit = zone_offset(host) / FILL_UNIT;
  if (!zone)
    return false;
  uint8_t byte = __atomic_load_n(&zone->filled[unit / CHAR_BIT], __ATOMIC_RELAXED);
  return (byte >> (unit % CHAR_BIT)) & 1;
}

void watch(const char *host, size_t size, int change) {
  FOR_EACH_PAGE(at, host, size) {
    make_page(at)->watchers += change;
  }
}

void watch_in_flight(const char *host, size_t size, int change) {
  watch(host, size, change);
  FOR_EACH_PAGE(at, host, size) {
    make_page(at)->transfers += change;
  }
}

bool may_be_in_flight(const char *host, size_t size) {
  FOR_EACH_PAGE(at, host, size) {
    const struct host_page *page = find_page(at);
    if (page && page->transfers > 0)
      return true;
  }
  return false;
}

static bool is_same_loss(const struct loss *a, const struct loss *b) {
  return a->kind == b->kind && a->writer == b->writer && a->directive == b->directive &&
         a->label.name == b->label.name && a->label.base == b->label.base && a->label.directive == b->label.directive;
}

/* Returns 0 if the page has no room for another. */
static uint8_t number_loss(struct lost_page *lost, const struct loss *loss) {
  for (int i = lost->loss_count; i > 0; i--)
    if (is_same_loss(&lost->losses[i - 1], loss))
      return (uint8_t)i;
  if (lost->loss_count == UINT8_MAX)
    return 0;
  struct loss *losses = allocate_record((size_t)(lost->loss_count + 1) * sizeof *loss);
  if (lost->losses)
    memcpy(losses, lost->losses, (size_t)lost->loss_count * sizeof *loss);
  free(lost->losses);
  lost->losses = losses;
  losses[lost->loss_count++] = *loss;
  return (uint8_t)lost->loss_count;
}

static void mark_lost(struct host_page *page, size_t offset, size_t size, uint8_t which) {
  struct lost_page *lost = page->lost;
  for (size_t i = offset; i < offset + size; i++) {
    lost->marked += (which != 0) - (lost->which[i] != 0);
    lost->which[i] = which;
  }
  if (lost->marked == 0) {
    free(lost->losses);
    free(lost);
    page->lost = NULL;
    page->watchers--;
  }
}

void loss_add(const char *host, size_t size, const char *values, const struct loss *loss) {
  FOR_EACH_PAGE(at, host, size) {
    struct host_page *page = make_page(at);
    if (!page->lost) {
      page->lost = allocate_record(sizeof *page->lost);
      page->watchers++;
    }
    size_t part = rest_in_page(at, host + size);
    memcpy(page->lost->values + page_offset(at), values + (at - host), part);
    mark_lost(page, page_offset(at), part, number_loss(page->lost, loss));
  }
}

void loss_clear(const char *host, size_t size) {
  FOR_EACH_PAGE(at, host, size) {
    struct host_page *page = find_page(at);
    if (page && page->lost)
      mark_lost(page, page_offset(at), rest_in_page(at, host + size), 0);
  }
}

/* Whether the lost bytes of the word at an address are as they were left. */
static bool is_still_lost(const struct lost_page *lost, const char *host) {
  const char *word = host - (uintptr_t)host % GUARD_WORD;
  for (size_t i = 0, offset = page_offset(word); i < GUARD_WORD; i++)
    if (lost->which[offset + i] && lost->values[offset + i] != word[i])
      return false;
  return true;
}

struct lost_run loss_find(char *host, const char *end) {
  FOR_EACH_PAGE(start, host, (size_t)(end - host)) {
    const struct host_page *page = find_page(start);
    const struct lost_page *lost = page ? page->lost : NULL;
    const char *stop = start + rest_in_page(start, end);
    for (const char *at = start; lost && at < stop; at++) {
      uint8_t which = lost->which[page_offset(at)];
      if (!which || !is_still_lost(lost, at))
        continue;
      const char *last = at + 1;
      while (last < stop && lost->which[page_offset(last)] == which &&
             ((uintptr_t)last % GUARD_WORD != 0 || is_still_lost(lost, last)))
        last++;
      return (struct lost_run){&lost->losses[which - 1], (char *)at, (size_t)(last - at)};
    }
  }
  return (struct lost_run){0};
}
