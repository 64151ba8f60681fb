/* Finds cycles of calls in PTX, and the stack that chains of calls take. The compiler sees the cycles within a file,
 * but one through several files shows only when their code is put together. */
#include "nvidia.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Its key is the hash of its name. Two functions with one key count as one, which can only add cycles. */
struct graph_function {
  struct node node;
  struct graph_call *calls;
  size_t frame_bytes, chain_bytes; /* of its own local variables, and with those of its deepest callee */
  enum { UNVISITED, ON_PATH, VISITED } state;
};

struct graph_call {
  struct graph_call *next;
  struct graph_function *callee;
};

/* A word, or one other character. Its length is 0 at the end of the text. */
struct ptx_token {
  const char *start;
  size_t length;
};

static bool is_word_character(char c) { return isalnum((unsigned char)c) || (c && strchr("_$%.", c)); }

static struct ptx_token token_after(struct ptx_token token) {
  const char *at = token.start + token.length;
  while (isspace((unsigned char)*at) || strncmp(at, "//", 2) == 0)
    at += *at == '/' ? strcspn(at, "\n") : 1;
  size_t length = 0;
  while (is_word_character(at[length]))
    length++;
  return (struct ptx_token){at, length == 0 && *at ? 1 : length};
}

static bool token_is(struct ptx_token token, const char *text) {
  return token.length == strlen(text) && strncmp(token.start, text, token.length) == 0;
}

/* The function that a definition or a call names. A result in parentheses may come first. */
static struct graph_function *function_after(struct tree *functions, struct ptx_token keyword) {
  struct ptx_token name = token_after(keyword);
  if (token_is(name, "("))
    name.length = strcspn(name.start, ")");
  while (name.length > 0 && !is_word_character(*name.start))
    name = token_after(name);
  uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
  for (size_t i = 0; i < name.length; i++)
    hash = (hash ^ (unsigned char)name.start[i]) * 0x100000001b3;
  const void *key = (const void *)(uintptr_t)hash;
  struct graph_function *function = (struct graph_function *)tree_find(functions, key);
  if (!function) {
    function = allocate_record(sizeof *function);
    tree_insert(functions, &function->node, key);
  }
  return function;
}

static void add_calls(struct tree *functions, const char *ptx) {
  struct graph_function *caller = NULL;
  for (struct ptx_token token = token_after((struct ptx_token){ptx, 0}); token.length; token = token_after(token)) {
    if (token_is(token, ".func") || token_is(token, ".entry")) {
      caller = function_after(functions, token);
    } else if (caller && (token_is(token, "call") || token_is(token, "call.uni"))) {
      struct graph_call *call = allocate_record(sizeof *call);
      *call = (struct graph_call){caller->calls, function_after(functions, token)};
      caller->calls = call;
    } else if (caller && token_is(token, ".local")) {
      /* LLVM declares all of a frame as one array of bytes. */
      caller->frame_bytes += strtoul(token.start + strcspn(token.start, "[;") + 1, NULL, 10);
    }
  }
}

static void visit_calls(struct graph_function *function, struct stack_use *use) {
  use->recurses |= function->state == ON_PATH;
  if (function->state != UNVISITED)
    return;
  function->state = ON_PATH;
  size_t deepest = 0;
  for (const struct graph_call *call = function->calls; call; call = call->next) {
    visit_calls(call->callee, use);
    deepest = MAXIMUM(deepest, call->callee->chain_bytes);
  }
  function->state = VISITED;
  function->chain_bytes = function->frame_bytes + deepest;
  use->longest_chain = MAXIMUM(use->longest_chain, function->chain_bytes);
}

static void free_call_graph(struct tree *functions) {
  while (functions->root) {
    struct graph_function *function = (struct graph_function *)functions->root;
    tree_remove(functions, &function->node);
    for (struct graph_call *call = function->calls, *next; call; call = next) {
      next = call->next;
      free(call);
    }
    free(function);
  }
}

struct stack_use stack_use_of(const struct accgo_image *const *images, size_t count) {
  struct tree functions = {0};
  for (size_t i = 0; i < count; i++)
    add_calls(&functions, images[i]->ptx);
  struct stack_use use = {0};
  for (struct node *node = tree_at_or_above(&functions, NULL); node; node = tree_next(&functions, node))
    visit_calls((struct graph_function *)node, &use);
  free_call_graph(&functions);
  return use;
}
