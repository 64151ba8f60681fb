/* An ordered set of nodes that are embedded in their owners. It is a treap, so each operation takes logarithmic time
 * whatever the order of the addresses. */
#ifndef ACCGO_TREE_H
#define ACCGO_TREE_H

#include "base.h"

struct node {
  struct node *left, *right;
  const char *key;
  uint64_t serial; /* orders equal keys by age, and gives the priority */
};

struct tree {
  struct node *root;
  uint64_t insertions;
};

void tree_insert(struct tree *tree, struct node *node, const void *key);
void tree_remove(struct tree *tree, struct node *node);

/* The newest of the nodes with the greatest key that is not above the given one, or null. */
struct node *tree_at_or_below(const struct tree *tree, const void *key);

/* The newest node with this key, or null. */
struct node *tree_find(const struct tree *tree, const void *key);

/* The oldest of the nodes with the least key that is not below the given one, or null. */
struct node *tree_at_or_above(const struct tree *tree, const void *key);

struct node *tree_next(const struct tree *tree, const struct node *node);

#endif
