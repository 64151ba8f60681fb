#include "attach.h"
#include "checker_table.h"
#include "error.h"
#include "managed.h"
#include "present.h"
#include "queue.h"

#include <stdlib.h>
#include <string.h>

/* The entry that a pointer itself lies in, or null. */
static struct entry *holder_of(struct device *device, void **pointer) {
  bool is_present = present_check(device, pointer, sizeof *pointer) == PRESENCE_WHOLE;
  return is_present ? present_first(device, pointer, 1) : NULL;
}

/* The pointer may be in a packed struct. */
static void *load_pointer(const void *pointer) {
  void *value;
  memcpy(&value, pointer, sizeof value);
  return value;
}

static void store_pointer(const struct action *action, const struct entry *holder, void **pointer, void *value) {
  submit_store(action, entry_translate(holder, pointer), value);
}

struct attachment *attachment_at(struct device *device, const void *pointer) {
  return (struct attachment *)tree_find(&device->table.attachments, pointer);
}

struct attachment *add_attachment(struct device *device, void **pointer) {
  struct attachment *attachment = allocate_record(sizeof *attachment);
  tree_insert(&device->table.attachments, &attachment->node, pointer);
  return attachment;
}

static void remove_attachment(struct device *device, struct attachment *attachment) {
  tree_remove(&device->table.attachments, &attachment->node);
  free(attachment);
}

bool attach_to(const struct action *action, void **pointer, void *value) {
  const struct entry *holder = holder_of(action->device, pointer);
  if (!holder)
    return false;
  struct attachment *attachment = attachment_at(action->device, pointer);
  /* OpenMP code may have attached the pointer too, or mapped its holder anew. */
  bool is_shared = action->device->table.has_foreign_code_entries;
  bool has_value = is_shared && load_pointer(entry_translate(holder, pointer)) == value;
  if (attachment && attachment->count > 0 && attachment->value == value && (has_value || !is_shared)) {
    attachment->count++;
    return true;
  }
  if (!attachment)
    attachment = add_attachment(action->device, pointer);
  attachment->count = has_value ? 2 : 1;
  bool is_unchanged = attachment->value == value;
  attachment->value = value;
  attachment->host_value = load_pointer(pointer);
  attachment->is_programs = attachment->is_parked = false;
  attachment->member_references = 0;
  /* The checker would take this for a race with the regions that read the same value. */
  if (is_unchanged && is_checked(action->device))
    device_move_bytes(action, OPERATION_UPLOAD, entry_translate(holder, pointer), &value, sizeof value);
  else
    store_pointer(action, holder, pointer, value);
  return true;
}

bool attach_pointer(const struct action *action, void **pointer) {
  const struct entry *holder = holder_of(action->device, pointer);
  if (!holder)
    return false;
  void *target = load_pointer(pointer);
  if (target) {
    void *value = present_translate(action->device, target);
    return value && attach_to(action, pointer, value);
  }
  /* A null pointer is copied but not counted, so that a later update can replace it. */
  detach_pointer(action, pointer, true);
  store_pointer(action, holder, pointer, NULL);
  return false;
}

void detach_pointer(const struct action *action, void **pointer, bool immediately) {
  const struct entry *holder = holder_of(action->device, pointer);
  struct attachment *attachment = attachment_at(action->device, pointer);
  if (!attachment || attachment->count == 0 || !holder)
    return;
  /* If the holder is being removed too, it keeps its attachments until then: its download must skip them, and its host
   * memory, which may have been freed, must not be read. */
  if (entry_is_unreferenced(holder))
    return;
  attachment->count = immediately ? 0 : attachment->count - 1;
  attachment->member_references = MINIMUM(attachment->member_references, attachment->count);
  if (attachment->count > 0)
    return;
  remove_attachment(action->device, attachment);
  store_pointer(action, holder, pointer, load_pointer(pointer));
}

static void note_implicit(struct device *device, void **pointer, const void *host_value) {
  struct entry *holder = present_first(device, pointer, 1), *target = present_target(device, host_value);
  if (!holder || !target)
    return;
  holder->has_implicit_pointer = true;
  if (!target->is_implicit_target)
    present_mark_implicit_target(target);
}

bool detach_lazily(struct device *device, void **pointer) {
  struct attachment *attachment = attachment_at(device, pointer);
  if (!attachment || attachment->count != 1 || !attachment->is_implicit || device->driver->foreign_table)
    return false;
  attachment->count = attachment->member_references = 0;
  note_implicit(device, pointer, attachment->host_value);
  return true;
}

static void *fetch_pointer(const struct action *action, const struct entry *holder, void **pointer) {
  void *value;
  device_move_bytes(action, OPERATION_DOWNLOAD, &value, entry_translate(holder, pointer), sizeof value);
  return value;
}

/* Whether the device's copy of a pointer, which holds current, was set by the program. attachment may be null. */
static bool is_set_by_program(struct device *device, const struct attachment *attachment, void *current, void *wanted) {
  if (attachment && !attachment->is_programs && current == attachment->value)
    return false;
  /* One that agrees with the host's can follow its target like any other, but is not to be detached. */
  if (current == wanted)
    return device->driver->foreign_table != NULL;
  /* A pointer to managed memory is as good on the host, and may merely be an older value from there. */
  return device->driver->owns(device, current) && !is_managed(current);
}

/* Whether the device's copy of a pointer is to stay as it is, for all that it is not what a region would want. */
static bool is_settled(const struct attachment *attachment, const struct implicit_attach *request, bool has_target) {
  if (!attachment)
    return !has_target;
  if (attachment->is_programs && attachment->host_value == load_pointer(request->pointer))
    return true;
  /* A program that swaps its pointers on the host may be about to swap them on the device. */
  return attachment->count > 0 && (request->may_change || !has_target);
}

/* Looks at the device's copy, and so waits for the queues. That is needed again only when something changes. */
static void attach_if_unset(const struct action *action, const struct entry *holder,
                            const struct implicit_attach *request, void *wanted) {
  struct device *device = action->device;
  void **pointer = request->pointer, *host_value = load_pointer(pointer);
  struct attachment *attachment = attachment_at(device, pointer);
  void *current = fetch_pointer(action, holder, pointer);
  bool is_programs = is_set_by_program(device, attachment, current, wanted);
  if (!attachment)
    attachment = add_attachment(device, pointer);
  bool is_replaced = !is_programs && current != wanted;
  if (is_replaced && attachment->count > 0 && attachment->host_value != host_value)
    warn_at(action->site, acc_error_other,
            "'%s' has changed on the host since it was attached; accgo attaches it again, and other compilers keep "
            "its old target",
            request->name);
  attachment->value = is_programs ? current : wanted;
  attachment->host_value = host_value;
  attachment->is_implicit = true;
  attachment->is_programs = is_programs;
  attachment->is_parked = false;
  if (is_replaced)
    device_move_bytes(action, OPERATION_UPLOAD, entry_translate(holder, pointer), &wanted, sizeof wanted);
}

void add_moving_pointer(struct entry *target, void **pointer) {
  for (const struct moving_pointer *moving = target->moving_pointers; moving; moving = moving->next)
    if (moving->pointer == pointer)
      return;
  struct moving_pointer *moving = allocate_record(sizeof *moving);
  *moving = (struct moving_pointer){target->moving_pointers, pointer};
  target->moving_pointers = moving;
}

/* Gives a parked pointer its device address again, if its target is back. */
static void unpark(const struct action *action, const struct entry *holder, struct attachment *attachment) {
  void **pointer = (void **)attachment->node.key;
  void *current = fetch_pointer(action, holder, pointer);
  void *value = present_translate(action->device, current);
  if (!value)
    return;
  attachment->value = value;
  attachment->is_parked = false;
  attachment->is_programs = true;
  /* The target may leave again before any region writes the pointer. */
  struct entry *target = present_target(action->device, current);
  if (target)
    add_moving_pointer(target, pointer);
  device_move_bytes(action, OPERATION_UPLOAD, entry_translate(holder, pointer), &value, sizeof value);
}

void park_pointers_to(const struct action *action, const struct entry *target) {
  for (const struct moving_pointer *moving = target->moving_pointers; moving; moving = moving->next) {
    void **pointer = moving->pointer;
    struct attachment *attachment = attachment_at(action->device, pointer);
    const struct entry *holder = attachment ? holder_of(action->device, pointer) : NULL;
    if (!holder || entry_is_unreferenced(holder) || attachment->count > 0)
      continue;
    void *current = fetch_pointer(action, holder, pointer);
    size_t offset = (uintptr_t)current - (uintptr_t)target->memory;
    bool is_as_attached = current == attachment->value && !attachment->is_programs;
    if (offset > target->size || is_as_attached)
      continue;
    attachment->value = target->host + offset;
    attachment->is_parked = true;
    attachment->is_programs = false;
    device_move_bytes(action, OPERATION_UPLOAD, entry_translate(holder, pointer), &attachment->value, sizeof current);
  }
}

void attach_implicitly(const struct action *action, const struct implicit_attach *request) {
  struct device *device = action->device;
  void **pointer = request->pointer;
  const struct entry *holder = holder_of(device, pointer);
  /* A null pointer must keep what an earlier region gave its device copy. */
  void *host_value = holder ? load_pointer(pointer) : NULL;
  if (!host_value)
    return;
  void *value = request->value ? request->value : present_translate(device, host_value);
  void *wanted = value ? value : host_value;
  struct attachment *attachment = attachment_at(device, pointer);
  if (value && (!attachment || attachment->count == 0))
    note_implicit(device, pointer, host_value);
  if (!value)
    present_mark_explicit_target(device, host_value);
  if (attachment && attachment->is_parked && attachment->host_value == host_value) {
    unpark(action, holder, attachment);
  } else if (attachment && attachment->value == wanted && !attachment->is_parked) {
    attachment->is_implicit = true;
  } else if (is_settled(attachment, request, value != NULL)) {
    if (is_checked(device) && attachment && (attachment->is_programs || request->may_change))
      checker()->pointer_kept(entry_translate(holder, pointer));
  } else if (attachment || holder->created_at <= request->start || holder->owner == OWNER_FOREIGN_CODE) {
    attach_if_unset(action, holder, request, wanted);
  } else {
    attachment = add_attachment(device, pointer);
    attachment->value = wanted;
    attachment->host_value = host_value;
    attachment->is_implicit = true;
    store_pointer(action, holder, pointer, wanted);
  }
}

void attach_end(const struct action *action, struct implicit_attach request) {
  const struct attachment *start = attachment_at(action->device, request.pointer);
  if (!start || start->is_programs || start->is_parked)
    return;
  uintptr_t distance = (uintptr_t)load_pointer(request.pointer + 1) - (uintptr_t)load_pointer(request.pointer);
  request.pointer++;
  request.value = (void *)((uintptr_t)start->value + distance);
  attach_implicitly(action, &request);
}

void detach_implicitly(const struct action *action, void **pointer) {
  const struct entry *holder = holder_of(action->device, pointer);
  struct attachment *attachment = attachment_at(action->device, pointer);
  if (!holder || entry_is_unreferenced(holder) || !attachment || attachment->count > 0)
    return;
  if (!attachment->is_programs && fetch_pointer(action, holder, pointer) == attachment->value)
    store_pointer(action, holder, pointer, attachment->host_value);
  remove_attachment(action->device, attachment);
}

void forget_implicit_attachments(struct device *device, const char *host, const char *end) {
  struct tree *attachments = &device->table.attachments;
  for (struct node *node = tree_at_or_above(attachments, host), *next; node && node->key < end; node = next) {
    next = tree_next(attachments, node);
    if (((struct attachment *)node)->count == 0)
      remove_attachment(device, (struct attachment *)node);
  }
}

void attachments_follow(const struct action *action, const char *from, size_t size, char *to) {
  struct tree *attachments = &action->device->table.attachments;
  for (struct node *node = tree_at_or_above(attachments, NULL); node; node = tree_next(attachments, node)) {
    struct attachment *attachment = (struct attachment *)node;
    size_t offset = (uintptr_t)attachment->value - (uintptr_t)from;
    const struct entry *holder = offset < size ? holder_of(action->device, (void **)node->key) : NULL;
    if (holder) {
      attachment->value = to + offset;
      store_pointer(action, holder, (void **)node->key, attachment->value);
    }
  }
}

char *attachment_first(struct device *device, const char *host, const char *end) {
  struct node *node = tree_at_or_above(&device->table.attachments, host - (sizeof(void *) - 1));
  return node && node->key < end ? (char *)node->key : NULL;
}
