#include "attach.h"
#include "error.h"
#include "present.h"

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

bool attach_to(const struct action *action, void **pointer, void *value) {
  const struct entry *holder = holder_of(action->device, pointer);
  if (!holder)
    return false;
  struct tree *attachments = &action->device->table.attachments;
  struct attachment *attachment = (struct attachment *)tree_find(attachments, pointer);
  /* OpenMP code may have attached the pointer too, or mapped its holder anew. */
  bool is_shared = action->device->table.has_foreign_code_entries;
  bool has_value = is_shared && load_pointer(entry_translate(holder, pointer)) == value;
  if (attachment && attachment->value == value && (has_value || !is_shared)) {
    attachment->count++;
    return true;
  }
  if (!attachment) {
    attachment = allocate_record(sizeof *attachment);
    tree_insert(attachments, &attachment->node, pointer);
  }
  attachment->count = has_value ? 2 : 1;
  attachment->value = value;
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
  struct tree *attachments = &action->device->table.attachments;
  struct attachment *attachment = (struct attachment *)tree_find(attachments, pointer);
  if (!attachment || !holder)
    return;
  /* If the holder is being removed too, it keeps its attachments until then: its download must skip them, and its host
   * memory, which may have been freed, must not be read. */
  if (entry_is_unreferenced(holder))
    return;
  attachment->count = immediately ? 0 : attachment->count - 1;
  if (attachment->count > 0)
    return;
  tree_remove(attachments, &attachment->node);
  free(attachment);
  store_pointer(action, holder, pointer, load_pointer(pointer));
}

char *attachment_first(struct device *device, const char *host, const char *end) {
  struct node *node = tree_at_or_above(&device->table.attachments, host - (sizeof(void *) - 1));
  return node && node->key < end ? (char *)node->key : NULL;
}
