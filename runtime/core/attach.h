/* Pointers in device memory that point at device memory (section 2.6.8). A pointer is known by its host address. These
 * need the device's lock. */
#ifndef ACCGO_ATTACH_H
#define ACCGO_ATTACH_H

#include "entry.h"

/* Gives the device copy of a pointer a value. Returns false if the pointer is not present. */
bool attach_to(const struct action *action, void **pointer, void *value);

/* Attaches a pointer to wherever its target is. Returns false unless both are present. */
bool attach_pointer(const struct action *action, void **pointer);

/* Undoes one attach, or with immediately all of them. After the last, the device copy gets the host's value back. */
void detach_pointer(const struct action *action, void **pointer, bool immediately);

/* Takes the last count from a pointer that regions read, and leaves it attached. Returns false for any other. */
bool detach_lazily(struct device *device, void **pointer);

/* An attach that the compiler adds. */
struct implicit_attach {
  const char *name;
  void **pointer;
  void *value;     /* the device address of its target, or null to look that up */
  bool may_change; /* whether the region may write the pointer */
  uint64_t start;  /* the table's clock before the directive */
};

/* Attaches a pointer that a region reads, unless the program has set the device's copy itself. It is not undone after
 * the region, since regions on other queues may be reading the pointer too. */
void attach_implicitly(const struct action *action, const struct implicit_attach *request);

/* Does the same for the end that follows an attached pointer, however little of their array is present. */
void attach_end(const struct action *action, struct implicit_attach request);

/* Records that the device's copy of a pointer may be aimed at an entry, though the host's is not. */
void add_moving_pointer(struct entry *target, void **pointer);

/* Turns back into host addresses the pointers that regions have aimed at an entry, which is about to be removed.
 * If there are any, this waits for all queues. */
void park_pointers_to(const struct action *action, const struct entry *target);

/* Undoes attach_implicitly all the same, for a foreign table, whose other users would copy the device address to the
 * host. */
void detach_implicitly(const struct action *action, void **pointer);

/* Forgets the implicit attachments in some host memory, whose copy the program is overwriting. */
void forget_implicit_attachments(struct device *device, const char *host, const char *end);

/* Attaches anew each pointer to device memory that has moved. */
void attachments_follow(const struct action *action, const char *from, size_t size, char *to);

struct attachment *attachment_at(struct device *device, const void *pointer);
struct attachment *add_attachment(struct device *device, void **pointer);

/* The first attached pointer that overlaps a range, or null. */
char *attachment_first(struct device *device, const char *host, const char *end);

#endif
