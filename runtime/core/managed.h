/* Heap memory that the host and the device both use, under -gpu=managed. */
#ifndef ACCGO_MANAGED_H
#define ACCGO_MANAGED_H

#include "tree.h"

/* Its key is the address that the program was given, which padding for alignment may put after memory. */
struct managed_block {
  struct node node;
  struct device *device;
  void *memory;
  size_t size;
};

/* Whether an address is in such memory, or just past it. Data clauses leave it alone. */
bool is_managed(const void *address);

void managed_insert(struct managed_block *block, const void *address);
void managed_remove(struct managed_block *block);

/* The block that starts at an address, or null. */
struct managed_block *managed_find(const void *address);

/* Keeps the set of blocks whole in the child of a fork. */
void managed_prepare_for_forks(void);

#endif
