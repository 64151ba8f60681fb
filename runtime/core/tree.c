#include "tree.h"

static uint64_t priority(const struct node *node) {
  const uint64_t golden = 0x9e3779b97f4a7c15;
  uint64_t bits = node->serial * golden;
  bits = (bits ^ bits >> 32) * golden;
  return (bits ^ bits >> 29) * golden;
}

static bool precedes(const struct node *a, const struct node *b) {
  return a->key != b->key ? (uintptr_t)a->key < (uintptr_t)b->key : a->serial < b->serial;
}

void tree_insert(struct tree *tree, struct node *node, const void *key) {
  node->key = key;
  node->serial = ++tree->insertions;
  struct node **link = &tree->root;
  while (*link && priority(*link) > priority(node))
    link = precedes(node, *link) ? &(*link)->left : &(*link)->right;

  /* Split what was there between the new node's two sides. */
  struct node *rest = *link, **lower = &node->left, **higher = &node->right;
  *link = node;
  while (rest) {
    if (precedes(rest, node)) {
      *lower = rest;
      lower = &rest->right;
      rest = rest->right;
    } else {
      *higher = rest;
      higher = &rest->left;
      rest = rest->left;
    }
  }
  *lower = *higher = NULL;
}

void tree_remove(struct tree *tree, struct node *node) {
  struct node **link = &tree->root;
  while (*link != node)
    link = precedes(node, *link) ? &(*link)->left : &(*link)->right;

  struct node *lower = node->left, *higher = node->right;
  while (lower && higher) {
    if (priority(lower) > priority(higher)) {
      *link = lower;
      link = &lower->right;
      lower = lower->right;
    } else {
      *link = higher;
      link = &higher->left;
      higher = higher->left;
    }
  }
  *link = lower ? lower : higher;
}

struct node *tree_at_or_below(const struct tree *tree, const void *key) {
  struct node *best = NULL;
  for (struct node *at = tree->root; at;) {
    if ((uintptr_t)at->key <= (uintptr_t)key) {
      best = at;
      at = at->right;
    } else {
      at = at->left;
    }
  }
  return best;
}

struct node *tree_find(const struct tree *tree, const void *key) {
  struct node *node = tree_at_or_below(tree, key);
  return node && node->key == key ? node : NULL;
}

struct node *tree_at_or_above(const struct tree *tree, const void *key) {
  return tree_next(tree, &(struct node){.key = key});
}

struct node *tree_next(const struct tree *tree, const struct node *node) {
  struct node *best = NULL;
  for (struct node *at = tree->root; at;) {
    if (precedes(node, at)) {
      best = at;
      at = at->left;
    } else {
      at = at->right;
    }
  }
  return best;
}
