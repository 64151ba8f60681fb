/* The sim device: the host's processors, with memory and queues of its own as a GPU has. */
#include "../core/device.h"
#include "../core/environment.h"
#include "../cpu/host_memory.h"
#include "sim.h"

#include <stdlib.h>
#include <string.h>

enum {
  SIM_ALIGNMENT = 256,
  /* Poison on both sides makes a near miss read a NaN instead of a neighbour. */
  SIM_MARGIN = 64,
};

/* The header of an allocation, at the start of its heap block. Its key is the address that was handed out. */
struct sim_allocation {
  struct node node;
  size_t size;
};
_Static_assert(sizeof(struct sim_allocation) + SIM_MARGIN <= SIM_ALIGNMENT, "room for a margin");

static struct {
  struct tree allocations;
  size_t used;
} sim_memory[SIM_DEVICE_COUNT];
static pthread_mutex_t sim_memory_lock = PTHREAD_MUTEX_INITIALIZER;

_Atomic uint64_t sim_releases;

static size_t sim_capacity;

static void read_capacity(void) { sim_capacity = environment_size("ACCGO_SIM_MEMORY", host_total_memory(NULL)); }

size_t sim_total_memory(struct device *device) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  (void)device;
  pthread_once(&once, read_capacity);
  return sim_capacity;
}

size_t sim_used_memory(struct device *device) {
  pthread_mutex_lock(&sim_memory_lock);
  size_t used = sim_memory[device->number].used;
  pthread_mutex_unlock(&sim_memory_lock);
  return used;
}

void sim_poison(uint16_t *memory, size_t size) {
  for (size_t i = 0; i < size / sizeof *memory; i++)
    memory[i] = 0x7fff;
}

static void *allocate_with_margins(struct device *device, size_t size, const void *align_like, bool poisons_all) {
  size_t capacity = sim_total_memory(device), used = sim_used_memory(device);
  if (used > capacity || size > capacity - used || size > SIZE_MAX / 2)
    return NULL;
  size_t offset = SIM_ALIGNMENT + (uintptr_t)align_like % SIM_ALIGNMENT;
  size_t whole = offset + size + SIM_MARGIN;
  void *start;
  if (posix_memalign(&start, SIM_ALIGNMENT, whole) != 0)
    return NULL;
  struct sim_allocation *allocation = start;
  allocation->size = size;
  if (poisons_all) {
    sim_poison((uint16_t *)(allocation + 1), whole - sizeof *allocation);
  } else {
    sim_poison((uint16_t *)(allocation + 1), offset - sizeof *allocation);
    sim_poison((uint16_t *)start + (whole - SIM_MARGIN + 1) / 2, SIM_MARGIN - size % 2);
  }

  pthread_mutex_lock(&sim_memory_lock);
  sim_memory[device->number].used += size;
  tree_insert(&sim_memory[device->number].allocations, &allocation->node, (char *)start + offset);
  pthread_mutex_unlock(&sim_memory_lock);
  return (char *)start + offset;
}

void *sim_allocate(const struct action *action, size_t size, const void *align_like) {
  return allocate_with_margins(action->device, size, align_like, true);
}

bool sim_release(struct device *device, void *memory) {
  struct tree *allocations = &sim_memory[device->number].allocations;
  pthread_mutex_lock(&sim_memory_lock);
  struct sim_allocation *allocation = (struct sim_allocation *)tree_find(allocations, memory);
  bool found = allocation != NULL;
  if (found) {
    tree_remove(allocations, &allocation->node);
    sim_memory[device->number].used -= allocation->size;
    sim_releases++;
  }
  pthread_mutex_unlock(&sim_memory_lock);
  free(allocation);
  return found;
}

struct sim_range sim_allocation_before(const struct device *device, const void *address) {
  struct sim_range range = {0};
  pthread_mutex_lock(&sim_memory_lock);
  struct node *node = tree_at_or_below(&sim_memory[device->number].allocations, address);
  if (node)
    range = (struct sim_range){(uintptr_t)node->key, (uintptr_t)node->key + ((struct sim_allocation *)node)->size};
  pthread_mutex_unlock(&sim_memory_lock);
  return range;
}

bool sim_owns(struct device *device, const void *address) {
  struct sim_range range = sim_allocation_before(device, address);
  return range.start != 0 && (uintptr_t)address <= range.end;
}

/* Managed memory stands for the host's heap and starts as that does. It has one copy, so poison could show no missing
 * transfer. It would only change what the host computes from fresh pages, and make unused ones resident. */
void *sim_allocate_managed(const struct action *action, size_t size) {
  return allocate_with_margins(action->device, size, NULL, false);
}

const char *sim_describe(struct device *device) {
  (void)device;
  return "simulated accelerator";
}

void sim_open(const struct action *action) {
  (void)action;
  sim_catch_faults();
}

const struct driver sim_driver = {
    SIM_DRIVER_COMMON_FIELDS, .allocate = sim_allocate,       .allocate_managed = sim_allocate_managed,
    .release = sim_release,   .open_stream = sim_open_stream, .submit = sim_submit,
    .is_idle = sim_is_idle,   .finish = sim_finish,
};
