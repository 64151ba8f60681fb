#include "present_error.h"
#include "error.h"

#include <inttypes.h>

enum { MAX_NOTES = 4 };

static void describe_data(struct message *message, const char *name, const void *host, size_t size) {
  if (name)
    message_add(message, "'%s' (", name);
  else
    message_add(message, "the data (");
  if (size)
    message_add(message, "%zu bytes ", size);
  message_add(message, "at %p)", host);
}

static void note_entry(struct message *message, const struct node *node, const char *host, size_t size) {
  const struct entry *entry = CONTAINER_OF(node, struct entry, by_host);
  message_add(message, "\naccgo: ");
  message_add_site(message, &entry->site);
  message_add(message, ": note: ");
  describe_data(message, entry->name, entry->host, entry->size);
  if (entry_end(entry) <= host)
    message_add(message, " is present, and ends %td bytes before it", host - entry_end(entry));
  else if (entry->host >= host + MAXIMUM(size, 1))
    message_add(message, " is present, and starts %td bytes after it", entry->host - host - size);
  else
    message_add(message, " is present, and overlaps it");
}

/* The entry before the data, those that overlap it, and the one after. */
static void note_neighbours(struct message *message, struct present_table *table, const char *host, size_t size) {
  pthread_mutex_lock(&table->queue_lock);
  const struct node *node = tree_at_or_below(&table->by_host, host);
  if (!node)
    node = tree_at_or_above(&table->by_host, host);
  if (!node)
    message_add(message, "\naccgo: note: nothing is present on this device");
  for (int notes = 0; node && notes < MAX_NOTES; notes++) {
    note_entry(message, node, host, size);
    node = node->key >= host + size ? NULL : tree_next(&table->by_host, node);
  }
  pthread_mutex_unlock(&table->queue_lock);
}

void fail_on_data(struct device *device, const struct accgo_site *site, acc_error_t code, const char *name,
                  const void *host, size_t size, const char *problem) {
  struct message message = {0};
  describe_data(&message, name, host, size);
  message_add(&message, " %s on %s device %d", problem, device->driver->name, device->number);
  if (code == acc_error_out_of_memory)
    message_add(&message, ", where %zu of %zu bytes are in use", device->driver->used_memory(device),
                device->driver->total_memory(device));
  else
    note_neighbours(&message, &device->table, host, size);
  fail(site, code, "%s", message.text);
}

void fail_on_presence(const struct action *action, const struct span *span, enum presence presence) {
  static const char *const problems[] = {
      [PRESENCE_NONE] = "is not present",
      [PRESENCE_PARTIAL] = "is only partly present",
      [PRESENCE_SCATTERED] = "is only partly present in any one piece",
  };
  fail_on_data(action->device, action->site,
               presence == PRESENCE_NONE ? acc_error_not_present : acc_error_partly_present, span->name, span->host,
               span->size, problems[presence]);
}
