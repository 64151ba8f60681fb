#include "objects.h"

/* An entry keeps its address mixed with its size, so that one which two threads have torn matches no address. */
static struct known_object {
  _Atomic(size_t) size, mixed;
} known_objects[4096];

static struct known_object *known_object_for(const char *host) {
  return &known_objects[((uint64_t)(uintptr_t)host * 0x9e3779b97f4a7c15U >> 32) % COUNT_OF(known_objects)];
}

void set_object_size(const char *host, size_t size) {
  atomic_store_explicit(&known_object_for(host)->size, size, memory_order_relaxed);
  atomic_store_explicit(&known_object_for(host)->mixed, (uintptr_t)host ^ size, memory_order_relaxed);
}

void check_host_global(char *address, size_t size) { set_object_size(address, size); }

static size_t object_size_at(const char *host) {
  size_t size = known_object_for(host)->size;
  return (known_object_for(host)->mixed ^ size) == (uintptr_t)host ? size : 0;
}

bool is_object_start(const char *host) { return object_size_at(host) > 0; }

size_t bytes_in_object(const char *host, size_t size) {
  size_t room = object_size_at(host);
  if (room == 0 || room >= size)
    return size;
  /* The end of a variable-length array is not seen, so the entry may be a dead one within a later object. */
  for (size_t i = 0; i < COUNT_OF(known_objects); i++) {
    size_t other_size = known_objects[i].size, offset = (uintptr_t)host - (known_objects[i].mixed ^ other_size);
    if (offset < other_size)
      room = MAXIMUM(room, other_size - offset);
  }
  return MINIMUM(room, size);
}
