/* The sim device's queues under the checker. Each operation is carried out at once, so that every run is the same;
 * order.c keeps account of what a GPU could have overlapped. */
#include "../core/attach.h"
#include "../core/readable.h"
#include "../core/sanitizer.h"
#include "../sim/sim.h"
#include "access.h"
#include "objects.h"
#include "tables.h"

#include <string.h>

static struct access runtime_access(location_t location, bool is_write, const struct allocation *allocation,
                                    size_t size) {
  return (struct access){tag_of(location), .is_write = is_write, .base = allocation->memory, .size = size};
}

static void record_async_transfer(struct allocation *allocation, char *memory, char *host, size_t size, bool is_write,
                                  location_t location) {
  if (!current_action->stream)
    return;
  const struct mapping *mapping = mapping_at(allocation, memory);
  bool is_own = mapping && mapping_to_host(mapping, memory) == host;
  struct label label = {.name = locations[location].name, .base = host};
  add_in_flight(host, size, is_write, is_own ? &mapping->label : &label);
}

/* A write by the runtime after which the two sides count as equal. */
static void write_in_sync(struct allocation *allocation, char *memory, size_t size, location_t location) {
  struct access access = runtime_access(location, true, allocation, size);
  char *at;
  FOR_EACH_CELL(cell, at, allocation, memory, size) {
    check_and_record(allocation, cell, at, &access);
    set_state(cell, IN_SYNC);
  }
}

static void upload_mapped(struct mapping *mapping, char *memory, size_t size, location_t location) {
  struct allocation *allocation = mapping->allocation;
  char *at, *host = mapping_to_host(mapping, memory);
  check_in_flight(host, size, false, location);
  mapping_detect_host_writes(mapping, host, size);
  struct loss loss = {mapping->label, DISCARDED, .directive = location, .is_by_upload = true};
  FOR_EACH_CELL(cell, at, allocation, memory, size) {
    if (state_of(cell) == DEVICE_NEWER && !sides_agree(mapping, at)) {
      loss.writer = location_in(cell->write);
      loss_add(mapping_to_host(mapping, at), allocation->granule, mapping_to_host(mapping, at), &loss);
    }
  }
  write_in_sync(allocation, memory, size, location);
  /* The host's lost values are now on the device too. */
  const char *end = host + size;
  for (struct lost_run run = loss_find(host, end); run.loss; run = loss_find(run.host + run.size, end)) {
    char *start = mapping_to_device(mapping, run.host);
    FOR_EACH_CELL(cell, at, allocation, start, run.size) {
      if (run.loss->kind == UNDEFINED)
        cell->write = UNWRITTEN;
      else
        set_state(cell, TAINTED);
    }
  }
}

static void check_upload(struct allocation *allocation, char *memory, char *host, size_t size, location_t location) {
  struct mapping *mapping = mapping_at(allocation, memory);
  bool is_in_mapping = mapping && lies_in(memory + size - 1, mapping->memory, mapping->size);
  if (is_in_mapping && mapping_to_host(mapping, memory) == host) {
    if (mapping->host_snapshot)
      upload_mapped(mapping, memory, size, location);
    else
      write_in_sync(allocation, memory, size, location);
  } else if (is_in_mapping && current_action->site->file && mapping->host_snapshot) {
    /* A declare gives the device the value that the program started with. */
    write_in_sync(allocation, memory, size, location);
    memcpy(mapping->host_snapshot + (memory - mapping->memory), host, size);
    mapping->escaped_to = declared_variable_writer(mapping->host);
    mapping_detect_host_writes(mapping, mapping_to_host(mapping, memory), size);
  } else {
    on_host_access(host, size, false, location);
    struct access access = runtime_access(location, true, allocation, size);
    on_device_access(allocation, memory, &access);
  }
  record_async_transfer(allocation, memory, host, size, false, location);
}

/* A run of memory that was never written is copied to the host. */
static void download_unwritten(struct allocation *allocation, char *memory, char *host, size_t size,
                               bool may_be_padding, location_t location) {
  struct access access = runtime_access(location, false, allocation, MINIMUM(size, 8));
  struct access_info info = describe_access(allocation, memory, &access);
  struct loss loss = {info.label, UNDEFINED, .directive = location};
  loss.label.base += host - info.element;
  for (size_t i = 0; i < size && !may_be_padding; i += sizeof(int)) {
    if (is_filled(host + i)) {
      info.element += i;
      fault_unwritten_download(&info, NULL, location);
      break;
    }
  }
  mark_filled(host, size, false);
  loss_add(host, size, memory, &loss);
}

/* What a download does to the host's copy of a cell. */
enum outcome {
  DELIVERED,     /* it gets the newest value */
  KEPT_LOSS,     /* it gets back the wrong value that was uploaded */
  NEVER_WRITTEN, /* it gets memory that nothing has written */
  OLDER,         /* its newer value is overwritten */
};

static enum outcome outcome_of(struct allocation *allocation, const struct cell *cell, const char *memory,
                               const struct mapping *own) {
  if (is_unwritten(allocation, cell, memory))
    return NEVER_WRITTEN;
  if (own && state_of(cell) == HOST_NEWER && !sides_agree(own, memory))
    return OLDER;
  return own && state_of(cell) == TAINTED ? KEPT_LOSS : DELIVERED;
}

/* Records the outcome of a download, run by run. own is the mapping that joins the two ranges, or null. */
static void check_delivery(struct allocation *allocation, char *memory, char *host, size_t size,
                           const struct mapping *own, location_t location) {
  const struct cell *cells = cells_of(allocation, memory, size);
  for (size_t start = 0, end; start < size; start = end) {
    const struct cell *first = &cells[start >> allocation->granule_bits];
    enum outcome outcome = outcome_of(allocation, first, memory + start, own);
    for (end = start + allocation->granule; end < size && outcome != OLDER; end += allocation->granule)
      if (outcome_of(allocation, &cells[end >> allocation->granule_bits], memory + end, own) != outcome)
        break;
    size_t run = end - start;
    if (outcome == NEVER_WRITTEN) {
      download_unwritten(allocation, memory + start, host + start, run, run < MINIMUM(size, 8), location);
    } else if (outcome == OLDER) {
      struct loss loss = {own->label, CLOBBERED, location_in(first->write), location, false};
      loss_add(host + start, run, memory + start, &loss);
    } else if (outcome == DELIVERED) {
      mark_filled(host + start, run, true);
      loss_clear(host + start, run);
    }
  }
}

static void check_download(struct allocation *allocation, char *memory, char *host, size_t size, location_t location) {
  struct mapping *mapping = mapping_at(allocation, memory);
  bool is_in_mapping = mapping && lies_in(memory + size - 1, mapping->memory, mapping->size);
  /* A directive downloads to some other address only for a pointer, which goes to a buffer to be translated. */
  bool is_pointer = current_action->site->file && !(is_in_mapping && mapping_to_host(mapping, memory) == host);
  if (is_pointer && !is_in_mapping)
    return;
  host = is_pointer ? mapping_to_host(mapping, memory) : host;
  struct mapping *own = is_in_mapping && mapping_to_host(mapping, memory) == host ? mapping : NULL;
  if (own && !own->host_snapshot)
    return;
  if (own)
    mapping_detect_host_writes(own, host, size);
  if (is_pointer)
    loss_clear(host, size);
  else
    check_delivery(allocation, memory, host, size, own, location);
  struct access access = runtime_access(location, false, allocation, size);
  char *at;
  FOR_EACH_CELL(cell, at, allocation, memory, size) {
    check_and_record(allocation, cell, at, &access);
    if (own && state_of(cell) == HOST_NEWER)
      set_state(cell, is_pointer || sides_agree(own, at) ? IN_SYNC : TAINTED);
    else if (own && state_of(cell) == DEVICE_NEWER)
      set_state(cell, IN_SYNC);
  }
  FOR_EACH_MAPPING(other, host, size) {
    char *start = MAXIMUM(host, other->host);
    size_t part = (size_t)(MINIMUM(host + size, other->host + other->size) - start);
    if (other != own)
      mapping_record_host_write(other, start, part, location);
    else
      memcpy(own->host_snapshot + (start - own->host), memory, size);
  }
  record_async_transfer(allocation, memory, host, size, true, location);
}

/* The allocation that holds all of a range that the runtime is about to touch. */
static struct allocation *allocation_for(const char *memory, size_t size, bool is_write, location_t location) {
  struct allocation *allocation = allocation_at(memory);
  if (!allocation || !allocation->cells || size == 0)
    return NULL;
  if (lies_in(memory + size - 1, allocation->memory, allocation->size))
    return allocation;
  struct access access = runtime_access(location, is_write, allocation, 1);
  struct access_info info = describe_access(allocation, memory, &access);
  const char *start = info.element - (memory - allocation->memory);
  info.element = start + allocation->size;
  fault_outside(&info, start, allocation->size);
  check_host_exit();
  return NULL;
}

/* Describes a pointer that was given to an acc_memcpy routine. */
static struct copy_operand describe_operand(const char *address, size_t size, bool should_be_on_device) {
  struct copy_operand operand = {should_be_on_device, .room = size};
  const struct allocation *allocation = allocation_at(address);
  if (allocation) {
    operand.is_on_device = allocation->kind == DEVICE_MEMORY || should_be_on_device;
    operand.room = (size_t)(allocation->memory + allocation->size - address);
    return operand;
  }
  operand.is_mapped = mapping_next(NULL, address, 1) != NULL;
  /* Host memory may since have taken the place of a released block. */
  if (should_be_on_device && !operand.is_mapped && !is_object_start(address))
    operand.released_at = releaser_of(address);
  if (!should_be_on_device)
    operand.room = sanitizer_allowed_bytes(address, readable_bytes(address, bytes_in_object(address, size)));
  return operand;
}

/* Checks the arguments of an acc_memcpy routine, and returns whether the copy can be made. */
static bool check_copy_arguments(const struct operation *operation, location_t location) {
  static const char prefix[] = "acc_memcpy_";
  const char *routine = locations[location].directive;
  if (!routine || strncmp(routine, prefix, strlen(prefix)) != 0)
    return true;
  size_t size = operation->size;
  struct copy_operand operands[] = {
      [COPY_DESTINATION] = describe_operand(operation->target, size, operation->kind != OPERATION_DOWNLOAD),
      [COPY_SOURCE] = describe_operand(operation->source, size, operation->kind != OPERATION_UPLOAD),
  };
  for (int i = COPY_DESTINATION; i <= COPY_SOURCE; i++) {
    if (operands[i].is_on_device != operands[i].should_be_on_device) {
      fault_copy_pointer(location, operands, i);
      return false;
    }
  }
  int smaller = operands[COPY_SOURCE].room < operands[COPY_DESTINATION].room ? COPY_SOURCE : COPY_DESTINATION;
  if (operands[smaller].room < size)
    fault_copy_size(location, smaller, operands[smaller].room, size);
  return operands[smaller].room >= size;
}

static void check_operation(const struct operation *operation, location_t location) {
  char *target = operation->target, *source = (char *)operation->source;
  enum operation_kind kind = operation->kind;
  size_t size = kind == OPERATION_STORE ? sizeof(void *) : operation->size;
  bool reads_device = kind == OPERATION_DOWNLOAD || kind == OPERATION_COPY;
  struct allocation *from = reads_device ? allocation_for(source, size, false, location) : NULL;
  struct allocation *to = kind != OPERATION_DOWNLOAD ? allocation_for(target, size, true, location) : NULL;
  if (kind == OPERATION_UPLOAD && to) {
    check_upload(to, target, source, size, location);
  } else if (kind == OPERATION_DOWNLOAD && from) {
    check_download(from, source, target, size, location);
  } else if (kind == OPERATION_COPY) {
    struct access access = {tag_of(location), CHECK_AGGREGATE, .base = source, .size = size};
    if (from)
      on_device_access(from, source, &access);
    access.is_write = true;
    if (to)
      on_device_access(to, target, &access);
  } else if (to) {
    write_in_sync(to, target, size, location);
  }
}

void checker_updating(const struct action *action, const struct span *span) {
  char *pointer = attachment_first(action->device, span->host, span_end(span));
  /* What only the compiler has attached is translated, and a shape says that the pointers are to be passed over. */
  while (pointer && attachment_at(action->device, pointer)->count == 0)
    pointer = attachment_first(action->device, pointer + sizeof pointer, span_end(span));
  bool is_whole_pointer = span->flags & ACCGO_POINTER && span->size == sizeof pointer;
  checker_enter();
  location_t directive = directive_location(action->site);
  struct mapping *mapping = mapping_next(NULL, pointer ? pointer : span->host, 1);
  const struct leak *leak = mapping ? mapping->label.leak : NULL;
  if (leak) { /* the update has the name of the memory's new owner */
    mapping->label = label_of_span(span, directive);
    mapping->label.leak = leak;
  }
  if (mapping && pointer && !is_whole_pointer && !(span->flags & ACCGO_SHAPED)) {
    struct access_info access = {directive, true, span->flags & ACCGO_TO, mapping->label, pointer, sizeof pointer};
    fault_attached_member(&access, span->name);
  }
  checker_leave();
}

void checker_selected(const struct accgo_site *site, const struct driver *driver) {
  if (driver->kind == ACCGO_SIM)
    return;
  checker_enter();
  fault_unchecked_device(directive_location(site), driver->name);
  checker_leave();
}

static void run_region(const struct kernel *kernel) {
  bool was_in_gang = this_thread.in_gang;
  scan_escaped_mappings();
  region_read_undefined = false;
  region_stack = __builtin_frame_address(0);
  this_thread.in_gang = true; /* which keeps the gangs on this thread, in order */
  kernel_run_here(kernel);
  this_thread.in_gang = was_in_gang;
}

static void checked_sim_submit(const struct action *action, const struct operation *operation) {
  struct action synchronous = {.device = action->device, .site = action->site, .async = action->async};
  /* These may call the runtime, whose locks come first. */
  if (operation->kind == OPERATION_CALL || this_thread.running) {
    sim_submit(&synchronous, operation);
    return;
  }
  checker_enter();
  if (operation->kind == OPERATION_AWAIT) {
    order_after(action, operation->target);
  } else {
    operation_begin(action);
    if (operation->kind == OPERATION_LAUNCH) {
      run_region(operation->source);
    } else if (check_copy_arguments(operation, directive_location(action->site))) {
      check_operation(operation, directive_location(action->site));
      sim_submit(&synchronous, operation);
    }
    operation_end();
  }
  checker_leave();
}

static void *checked_sim_allocate(const struct action *action, size_t size, const void *align_like) {
  void *memory = sim_allocate(action, size, align_like);
  if (memory)
    checker_allocated(DEVICE_MEMORY, memory, size);
  return memory;
}

static void *checked_sim_allocate_managed(const struct action *action, size_t size) {
  /* The checker needs the poison, to tell what code without checks has written. */
  void *memory = sim_allocate(action, size, NULL);
  if (memory)
    checker_allocated(MANAGED_MEMORY, memory, size);
  return memory;
}

static bool checked_sim_release(struct device *device, void *memory) {
  checker_released(memory);
  return sim_release(device, memory);
}

static void checked_sim_finish(const struct action *action) {
  checker_enter();
  order_after(&(struct action){0}, action->stream);
  drop_finished_transfers();
  checker_leave();
}

/* A program that sees a queue idle has waited for it. */
static bool checked_sim_is_idle(const struct action *action) {
  checked_sim_finish(action);
  return true;
}

const struct driver checked_sim_driver = {
    SIM_DRIVER_COMMON_FIELDS,
    .allocate = checked_sim_allocate,
    .allocate_managed = checked_sim_allocate_managed,
    .release = checked_sim_release,
    .open_stream = checked_sim_open_stream,
    .submit = checked_sim_submit,
    .is_idle = checked_sim_is_idle,
    .finish = checked_sim_finish,
};
