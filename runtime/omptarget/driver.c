/* The omptarget device: libomptarget keeps the data, and regions run on the host's processors. So it serves the devices
 * whose memory those can reach, such as LLVM's x86-64 offload device. */
#include "../core/error.h"
#include "../cpu/host_memory.h"
#include "../sim/sim.h"
#include "omptarget.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OMPTARGET_ALIGNMENT = 256 };

/* Memory from omp_target_alloc, as opposed to what libomptarget allocates for a mapping. Its key is the address that
 * was handed out. */
struct omptarget_allocation {
  struct node node;
  void *start;
  size_t size;
};

/* Under the device's lock. */
static struct tree omptarget_allocations[MAX_DEVICES];

static void *omptarget_allocate(const struct action *action, size_t size, const void *align_like) {
  struct device *device = action->device;
  char *start =
      size > host_total_memory(device) ? NULL : omptarget.allocate(size + OMPTARGET_ALIGNMENT, device->number);
  if (!start)
    return NULL;
  char *memory = start + ((uintptr_t)align_like - (uintptr_t)start) % OMPTARGET_ALIGNMENT;
  struct omptarget_allocation *allocation = allocate_record(sizeof *allocation);
  allocation->start = start;
  allocation->size = size;
  pthread_mutex_lock(&device->lock);
  omptarget_reclaim(device, memory, size);
  tree_insert(&omptarget_allocations[device->number], &allocation->node, memory);
  pthread_mutex_unlock(&device->lock);
  return memory;
}

static bool omptarget_release(struct device *device, void *memory) {
  struct tree *allocations = &omptarget_allocations[device->number];
  pthread_mutex_lock(&device->lock);
  struct node *node = tree_find(allocations, memory);
  if (node)
    tree_remove(allocations, node);
  pthread_mutex_unlock(&device->lock);
  if (!node)
    return false;
  omptarget.release(((struct omptarget_allocation *)node)->start, device->number);
  free(node);
  return true;
}

static size_t omptarget_used_memory(struct device *device) {
  const struct tree *allocations = &omptarget_allocations[device->number];
  const struct tree *entries = &device->table.by_host;
  size_t used = 0;
  pthread_mutex_lock(&device->lock);
  for (struct node *at = tree_at_or_above(allocations, NULL); at; at = tree_next(allocations, at))
    used += ((struct omptarget_allocation *)at)->size;
  for (struct node *at = tree_at_or_above(entries, NULL); at; at = tree_next(entries, at)) {
    const struct entry *entry = CONTAINER_OF(at, struct entry, by_host);
    used += entry->owner == OWNER_FOREIGN ? entry->size : 0;
  }
  pthread_mutex_unlock(&device->lock);
  return used;
}

static bool omptarget_owns(struct device *device, const void *address) {
  struct node *node = tree_at_or_below(&omptarget_allocations[device->number], address);
  if (node && (uintptr_t)address - (uintptr_t)node->key <= ((struct omptarget_allocation *)node)->size)
    return true;
  /* An entry counts only if it is current: once OpenMP has unmapped it, malloc may reuse its memory for the host. */
  node = tree_at_or_below(&device->table.by_memory, address);
  const struct entry *entry = node ? CONTAINER_OF(node, struct entry, by_memory) : NULL;
  return entry && (uintptr_t)address - (uintptr_t)entry->memory <= entry->size && omptarget_is_current(entry);
}

/* Writes a byte to a pipe, so that unreadable memory gives an error in place of a fault. */
static bool is_readable(const void *memory) {
  int ends[2];
  if (pipe(ends) != 0)
    return true;
  bool readable = write(ends[1], memory, 1) == 1;
  close(ends[0]);
  close(ends[1]);
  return readable;
}

static void omptarget_open(const struct action *action) {
  int number = action->device->number;
  void *probe = omptarget.allocate(1, number);
  if (!probe || !is_readable(probe))
    fail(action->site, acc_error_device_init,
         "cannot launch regions on omptarget device %d, whose memory the host's processors cannot "
         "reach: choose another with ACC_DEVICE_NUM, or build with -acc=gpu for an NVIDIA GPU",
         number);
  omptarget.release(probe, number);
  sim_catch_faults();
}

static void copy_by_omptarget(const struct action *action, const struct operation *operation) {
  int device = action->device->number, host = omptarget.host_number();
  if (omptarget.copy(operation->target, operation->source, operation->size, 0, 0,
                     operation->kind == OPERATION_DOWNLOAD ? host : device,
                     operation->kind == OPERATION_UPLOAD ? host : device) != 0)
    fail(action->site, acc_error_system, "libomptarget failed to copy %zu bytes", operation->size);
}

static void omptarget_submit(const struct action *action, const struct operation *operation) {
  if (operation->kind == OPERATION_UPLOAD || operation->kind == OPERATION_DOWNLOAD) {
    copy_by_omptarget(action, operation);
    return;
  }
  /* The host's processors can reach the memory, so the rest is as on sim, which is synchronous with no stream. */
  sim_submit(action, operation);
}

/* There are no queues: async work is done before its directive returns. */
static struct stream *omptarget_open_stream(const struct action *action) {
  (void)action;
  return NULL;
}

static const char *describe_omptarget(struct device *device) {
  (void)device;
  return "LLVM offload device";
}

const struct driver omptarget_driver = {
    .kind = ACCGO_OMPTARGET,
    .type = acc_device_omptarget,
    .name = "omptarget",
    .vendor = "LLVM",
    .max_devices = MAX_DEVICES,
    .count_devices = omptarget_count_devices,
    .why_absent = omptarget_why_absent,
    /* OpenACC and OpenMP must start on one device to see the same data. */
    .default_number_variable = "OMP_DEFAULT_DEVICE",
    .describe = describe_omptarget,
    .allocate = omptarget_allocate,
    .release = omptarget_release,
    .total_memory = host_total_memory,
    .used_memory = omptarget_used_memory,
    .open = omptarget_open,
    .owns = omptarget_owns,
    .trap_pointer = sim_trap_pointer,
    .open_stream = omptarget_open_stream,
    .submit = omptarget_submit,
    .foreign_table = &omptarget_table,
};
