/* The sim device's queues under the checker. Each operation is carried out at once, so that every
 * run is the same; order.c keeps account of what a GPU could have overlapped. */
#include "../core/attach.h"
#include "../sim/sim.h"
#include "access.h"
#include "tables.h"

#include <string.h>

static struct touch touch_of(place_t place, bool is_write, const struct area *area, size_t size) {
  return (struct touch){tag_of(place), .is_write = is_write, .base = area->memory, .size = size};
}

static void note_flight(struct area *area, char *memory, char *host, size_t size, bool is_write, place_t place) {
  if (!present_action->stream)
    return;
  const struct mirror *mirror = mirror_at(area, memory);
  bool is_own = mirror && mirror_host(mirror, memory) == host;
  struct label label = {.name = places[place].name, .base = host};
  add_in_flight(host, size, is_write, is_own ? &mirror->label : &label);
}

/* Writes that leave the two sides equal, or as good as. */
static void write_agreed(struct area *area, char *memory, size_t size, place_t place) {
  struct touch touch = touch_of(place, true, area, size);
  char *at;
  FOR_EACH_CELL(cell, at, area, memory, size) {
    order_access(area, cell, at, &touch);
    set_state(cell, AGREED);
  }
}

static void upload_mirrored(struct mirror *mirror, char *memory, size_t size, place_t place) {
  struct area *area = mirror->area;
  char *at, *host = mirror_host(mirror, memory);
  check_in_flight(host, size, false, place);
  mirror_reconcile(mirror, host, size);
  struct loss loss = {mirror->label, DISCARDED, .directive = place, .is_by_upload = true};
  FOR_EACH_CELL(cell, at, area, memory, size) {
    if (state_of(cell) == DEVICE_NEWER && !sides_agree(mirror, at)) {
      loss.writer = stamp_place(cell->write);
      loss_add(mirror_host(mirror, at), area->grain, mirror_host(mirror, at), &loss);
    }
  }
  write_agreed(area, memory, size, place);
  for (struct lost_run run = {.host = host}; (run = loss_find(run.host + run.size, host + size)).loss;) {
    char *start = mirror_memory(mirror, run.host);
    FOR_EACH_CELL(cell, at, area, start, run.size) {
      cell->write = run.loss->kind == GARBLED ? UNWRITTEN : cell->write;
      set_state(cell, run.loss->kind == GARBLED ? UNWRITTEN : TAINTED);
    }
  }
}

static void check_upload(struct area *area, char *memory, char *host, size_t size, place_t place) {
  struct mirror *mirror = mirror_at(area, memory);
  bool is_mirrored = mirror && lies_in(memory + size - 1, mirror->memory, mirror->size);
  if (is_mirrored && mirror_host(mirror, memory) == host) {
    if (mirror->seen)
      upload_mirrored(mirror, memory, size, place);
    else
      write_agreed(area, memory, size, place);
  } else if (is_mirrored && present_action->site->file && mirror->seen) {
    /* A declare gives the device the value that the program started with. */
    write_agreed(area, memory, size, place);
    memcpy(mirror->seen + (memory - mirror->memory), host, size);
    mirror->borrower = early_writer(mirror->host);
    mirror_reconcile(mirror, mirror_host(mirror, memory), size);
  } else {
    touch_host(host, size, false, place);
    struct touch touch = touch_of(place, true, area, size);
    touch_device(area, memory, &touch);
  }
  note_flight(area, memory, host, size, false, place);
}

/* A run of memory that was never written is copied to the host. */
static void garble(struct area *area, char *memory, char *host, size_t size, bool may_be_padding, place_t place) {
  struct touch touch = touch_of(place, false, area, MINIMUM(size, 8));
  struct access access = device_access(area, memory, &touch);
  struct loss loss = {access.label, GARBLED, .directive = place};
  loss.label.base += host - access.element;
  for (size_t i = 0; i < size && !may_be_padding; i += sizeof(int)) {
    if (is_filled(host + i)) {
      access.element += i;
      fault_garbled(&access, NULL, place);
      break;
    }
  }
  mark_filled(host, size, false);
  loss_add(host, size, memory, &loss);
}

enum outcome { DELIVERED, KEPT_LOSS, NEVER_WRITTEN, OLDER };

static enum outcome outcome_of(struct area *area, const struct cell *cell, const char *memory,
                               const struct mirror *own) {
  if (is_unwritten(area, cell, memory))
    return NEVER_WRITTEN;
  if (own && state_of(cell) == HOST_NEWER && !sides_agree(own, memory))
    return OLDER;
  return own && state_of(cell) == TAINTED ? KEPT_LOSS : DELIVERED;
}

/* own is the mirror of the host memory, if the data comes from there. */
static void check_delivery(struct area *area, char *memory, char *host, size_t size, const struct mirror *own,
                           place_t place) {
  const struct cell *cells = cells_of(area, memory, size);
  for (size_t start = 0, end; start < size; start = end) {
    const struct cell *first = &cells[start >> area->grain_bits];
    enum outcome outcome = outcome_of(area, first, memory + start, own);
    for (end = start + area->grain; end < size && outcome != OLDER; end += area->grain)
      if (outcome_of(area, &cells[end >> area->grain_bits], memory + end, own) != outcome)
        break;
    size_t run = end - start;
    if (outcome == NEVER_WRITTEN) {
      garble(area, memory + start, host + start, run, run < MINIMUM(size, 8), place);
    } else if (outcome == OLDER) {
      struct loss loss = {own->label, CLOBBERED, stamp_place(first->write), place, false};
      loss_add(host + start, run, memory + start, &loss);
    } else if (outcome == DELIVERED) {
      mark_filled(host + start, run, true);
      loss_clear(host + start, run);
    }
  }
}

static void check_download(struct area *area, char *memory, char *host, size_t size, place_t place) {
  struct mirror *mirror = mirror_at(area, memory);
  bool is_mirrored = mirror && lies_in(memory + size - 1, mirror->memory, mirror->size);
  /* A pointer comes back by way of the runtime's own memory, to be translated. */
  bool is_pointer = present_action->site->file && !(is_mirrored && mirror_host(mirror, memory) == host);
  if (is_pointer && !is_mirrored)
    return;
  host = is_pointer ? mirror_host(mirror, memory) : host;
  struct mirror *own = is_mirrored && mirror_host(mirror, memory) == host ? mirror : NULL;
  if (own && !own->seen)
    return;
  if (own)
    mirror_reconcile(own, host, size);
  if (is_pointer)
    loss_clear(host, size);
  else
    check_delivery(area, memory, host, size, own, place);
  struct touch touch = touch_of(place, false, area, size);
  char *at;
  FOR_EACH_CELL(cell, at, area, memory, size) {
    order_access(area, cell, at, &touch);
    if (own && state_of(cell) == HOST_NEWER)
      set_state(cell, is_pointer || sides_agree(own, at) ? AGREED : TAINTED);
    else if (own && state_of(cell) == DEVICE_NEWER)
      set_state(cell, AGREED);
  }
  FOR_EACH_MIRROR(other, host, size) {
    char *start = MAXIMUM(host, other->host);
    size_t part = (size_t)(MINIMUM(host + size, other->host + other->size) - start);
    if (other != own)
      mirror_host_wrote(other, start, part, place);
    else
      memcpy(own->seen + (start - own->host), memory, size);
  }
  note_flight(area, memory, host, size, true, place);
}

/* The area that holds all of a range that the runtime is about to touch. */
static struct area *area_for(const char *memory, size_t size, bool is_write, place_t place) {
  struct area *area = area_at(memory);
  if (!area || !area->cells || size == 0)
    return NULL;
  if (lies_in(memory + size - 1, area->memory, area->size))
    return area;
  struct touch touch = touch_of(place, is_write, area, 1);
  struct access access = device_access(area, memory, &touch);
  const char *start = access.element - (memory - area->memory);
  access.element = start + area->size;
  fault_outside(&access, start, area->size);
  check_host_exit();
  return NULL;
}

static void check_operation(const struct operation *operation, place_t place) {
  char *target = operation->target, *source = (char *)operation->source;
  enum operation_kind kind = operation->kind;
  size_t size = kind == OPERATION_STORE ? sizeof(void *) : operation->size;
  bool reads_device = kind == OPERATION_DOWNLOAD || kind == OPERATION_COPY;
  struct area *from = reads_device ? area_for(source, size, false, place) : NULL;
  struct area *to = kind != OPERATION_DOWNLOAD ? area_for(target, size, true, place) : NULL;
  if (kind == OPERATION_UPLOAD && to) {
    check_upload(to, target, source, size, place);
  } else if (kind == OPERATION_DOWNLOAD && from) {
    check_download(from, source, target, size, place);
  } else if (kind == OPERATION_COPY) {
    struct touch touch = {tag_of(place), CHECK_AGGREGATE, .base = source, .size = size};
    if (from)
      touch_device(from, source, &touch);
    touch.is_write = true;
    if (to)
      touch_device(to, target, &touch);
  } else if (to) {
    write_agreed(to, target, size, place);
  }
}

void checker_updating(const struct action *action, const struct span *span) {
  char *pointer = attachment_first(action->device, span->host, span->host + span->size);
  if (!pointer || (span->flags & ACCGO_POINTER && span->size == sizeof pointer))
    return;
  checker_enter();
  const struct mirror *mirror = mirror_next(NULL, pointer, sizeof pointer);
  if (mirror)
    fault_attached_member(&(struct access){place_of_directive(action->site), true, span->flags & ACCGO_TO,
                                           mirror->label, pointer, sizeof pointer});
  checker_leave();
}

static void run_region(const struct kernel *kernel) {
  bool was_in_gang = this_thread.in_gang;
  mirrors_resolve_doubts();
  region_is_derailed = false;
  region_stack = __builtin_frame_address(0);
  this_thread.in_gang = true; /* which keeps the gangs on this thread, in order */
  kernel_run_here(kernel);
  this_thread.in_gang = was_in_gang;
}

static void checked_sim_submit(const struct action *action, const struct operation *operation) {
  struct action at_once = {action->device, action->site, action->async, NULL};
  /* These may call the runtime, whose locks come first. */
  if (operation->kind == OPERATION_CALL || this_thread.running) {
    sim_submit(&at_once, operation);
    return;
  }
  checker_enter();
  if (operation->kind == OPERATION_AWAIT) {
    order_after(action, operation->target);
  } else {
    operation_begin(action);
    if (operation->kind == OPERATION_LAUNCH) {
      run_region(operation->source);
    } else {
      check_operation(operation, place_of_directive(action->site));
      sim_submit(&at_once, operation);
    }
    operation_end();
  }
  checker_leave();
}

static void *checked_sim_allocate(const struct action *action, size_t size, const void *like) {
  void *memory = sim_allocate(action, size, like);
  if (memory)
    checker_allocated(DEVICE_MEMORY, memory, size);
  return memory;
}

static void *checked_sim_allocate_managed(const struct action *action, size_t size) {
  void *memory = sim_allocate_managed(action, size);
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
  drop_landed();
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
