/* Keeps the CUDA driver alive while the program's exit handlers and destructors run.
 *
 * The driver shuts down in an exit handler that cuInit registers. Handlers run newest first, so any that the program
 * registered earlier, and every destructor function, would find the GPU and its managed memory gone. Calling cuInit
 * before main would mend only some of that, and would break programs that first fork or set CUDA_VISIBLE_DEVICES.
 *
 * So two of the driver's own references to the C library are bound to functions here. __cxa_atexit, which atexit
 * calls, holds the handlers back. __cxa_finalize, which every library calls from its destructor, registers them after
 * all. What is registered that late runs after the destructors of all libraries. */
#include "nvidia.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int __cxa_atexit(void (*function)(void *), void *argument, void *library);
void __cxa_finalize(void *library);

struct held_handler {
  struct held_handler *next;
  void (*function)(void *);
  void *argument;
};

static pthread_mutex_t held_lock = PTHREAD_MUTEX_INITIALIZER;
static struct held_handler *held_handlers, **held_end = &held_handlers; /* oldest first */
static bool has_released_handlers;

static int hold_handler(void (*function)(void *), void *argument, void *library) {
  struct held_handler *handler = allocate_record(sizeof *handler);
  *handler = (struct held_handler){NULL, function, argument};
  pthread_mutex_lock(&held_lock);
  bool is_held = !has_released_handlers;
  if (is_held) {
    *held_end = handler;
    held_end = &handler->next;
  }
  pthread_mutex_unlock(&held_lock);
  if (is_held)
    return 0;
  free(handler);
  return __cxa_atexit(function, argument, library);
}

static void release_held_handlers(void) {
  pthread_mutex_lock(&held_lock);
  has_released_handlers = true;
  pthread_mutex_unlock(&held_lock);
  while (held_handlers) {
    struct held_handler *handler = held_handlers;
    held_handlers = handler->next;
    __cxa_atexit(handler->function, handler->argument, NULL);
    free(handler);
  }
}

/* This runs only at exit, since the driver is never closed. A forked child leaves its parent's driver alone. */
static void finalize_driver(void *library) {
  __cxa_finalize(library);
  if (!gpus_belong_to_parent())
    release_held_handlers();
}

/* The segment of a type that holds an address, or the first of that type if the address is 0; or null. */
static const ElfW(Phdr) * find_segment(const struct dl_phdr_info *library, ElfW(Word) type, uintptr_t address) {
  for (int i = 0; i < library->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
    if (segment->p_type == type && (!address || address - (library->dlpi_addr + segment->p_vaddr) < segment->p_memsz))
      return segment;
  }
  return NULL;
}

static uintptr_t dynamic_value(const struct dl_phdr_info *library, ElfW(Sxword) tag) {
  const ElfW(Dyn) *entry = (const void *)(library->dlpi_addr + find_segment(library, PT_DYNAMIC, 0)->p_vaddr);
  while (entry->d_tag != DT_NULL && entry->d_tag != tag)
    entry++;
  return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* Some loaders relocate these addresses in place, and some do not. */
static const void *dynamic_table(const struct dl_phdr_info *library, ElfW(Sxword) tag) {
  uintptr_t address = dynamic_value(library, tag);
  return (const void *)(address < library->dlpi_addr ? library->dlpi_addr + address : address);
}

/* The loader makes the whole pages of the RELRO segment read-only. */
static void rebind_slot(const struct dl_phdr_info *library, uintptr_t slot, uintptr_t function) {
  size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
  uintptr_t page = slot & -page_size;
  bool is_read_only = find_segment(library, PT_GNU_RELRO, page + page_size - 1) != NULL;
  if (mprotect((void *)page, page_size, PROT_READ | PROT_WRITE) != 0)
    return;
  *(uintptr_t *)slot = function;
  if (is_read_only)
    mprotect((void *)page, page_size, PROT_READ);
}

static void rebind_in_table(const struct dl_phdr_info *library, ElfW(Sxword) table_tag, ElfW(Sxword) size_tag) {
  const ElfW(Sym) *symbols = dynamic_table(library, DT_SYMTAB);
  const char *names = dynamic_table(library, DT_STRTAB);
  const ElfW(Rela) *relocations = dynamic_table(library, table_tag);
  size_t count = dynamic_value(library, size_tag) / sizeof *relocations;
  for (size_t i = 0; i < count; i++) {
    const char *name = names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name;
    uintptr_t slot = library->dlpi_addr + relocations[i].r_offset;
    if (strcmp(name, "__cxa_atexit") == 0)
      rebind_slot(library, slot, (uintptr_t)hold_handler);
    else if (strcmp(name, "__cxa_finalize") == 0)
      rebind_slot(library, slot, (uintptr_t)finalize_driver);
  }
}

static int rebind_if_driver(struct dl_phdr_info *library, size_t size, void *unused) {
  (void)size, (void)unused;
  if (!find_segment(library, PT_LOAD, (uintptr_t)cuda.cuInit))
    return 0;
  rebind_in_table(library, DT_JMPREL, DT_PLTRELSZ);
  rebind_in_table(library, DT_RELA, DT_RELASZ);
  return 1;
}

void hold_driver_exit_handlers(void) { dl_iterate_phdr(rebind_if_driver, NULL); }
