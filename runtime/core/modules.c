#include "modules.h"
#include "checker_table.h"
#include "constants.h"
#include "entry_points.h"
#include "error.h"
#include "items.h"
#include "mapping.h"
#include "process.h"

#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

/* The -acc= list of a program that only calls library routines, and so has no module. internal/rtbuild writes it into
 * the built object. */
static const volatile int64_t preference_without_modules = ACCGO_MULTICORE;

struct registration {
  struct registration *next;
  const struct accgo_module *module;
};

struct declaration {
  struct declaration *next;
  const struct accgo_module *module;
  const struct accgo_site *site;
  struct plan plan;
};

/* Oldest first, under setup_lock. */
static struct registration *registrations;
static struct declaration *declarations;
static const struct driver *required_driver;

/* Changes to registrations take this too. A launch reads them, and may not wait for setup_lock. */
static pthread_mutex_t registrations_lock = PTHREAD_MUTEX_INITIALIZER;

int64_t modules_preference(void) {
  process_prepare();
  pthread_mutex_lock(&setup_lock);
  const struct registration *first = registrations;
  while (first && !first->module->preference) /* the module that the link adds for GPU code has none */
    first = first->next;
  int64_t list = first ? first->module->preference : preference_without_modules;
  pthread_mutex_unlock(&setup_lock);
  return list;
}

int64_t modules_kinds(void) {
  process_prepare();
  pthread_mutex_lock(&setup_lock);
  int64_t kinds = 0;
  if (registrations) {
    kinds = ~(int64_t)0;
    for (const struct registration *at = registrations; at; at = at->next)
      kinds &= at->module->devices;
  } else {
    for (int64_t list = preference_without_modules; list; list >>= CHAR_BIT)
      kinds |= list & UCHAR_MAX;
  }
  if (required_driver)
    kinds |= required_driver->kind;
  pthread_mutex_unlock(&setup_lock);
  return kinds | ACCGO_HOST | ACCGO_MULTICORE;
}

const struct accgo_image *modules_image(size_t index) {
  pthread_mutex_lock(&registrations_lock);
  const struct accgo_image *image = NULL;
  size_t count = 0;
  for (const struct registration *at = registrations; at && !image; at = at->next) {
    bool has_image = at->module->devices & ACCGO_NVIDIA && at->module->image;
    if (!has_image)
      continue;
    if (count == index)
      image = at->module->image;
    count++;
  }
  pthread_mutex_unlock(&registrations_lock);
  return image;
}

void modules_require(const struct driver *driver) { required_driver = driver; }

void rt_accgo1_register(const struct accgo_module *module) {
  process_prepare();
  if (module->abi_level > ACCGO_ABI_LEVEL)
    fail(NULL, acc_error_other,
         "%s needs level %" PRId64 " of the runtime's ABI, but the runtime in use has level %d: "
         "build the program with the accgo-cc that built this file",
         module->file, module->abi_level, ACCGO_ABI_LEVEL);
  pthread_mutex_lock(&setup_lock);
  const struct driver *driver = required_driver;
  if (driver && !driver->shares_memory && !(module->devices & driver->kind))
    fail(NULL, acc_error_wrong_device_type, "%s was not built for %s, which the program is already using", module->file,
         driver->name);
  struct registration **end = &registrations;
  while (*end)
    end = &(*end)->next;
  pthread_mutex_lock(&registrations_lock);
  *end = allocate_record(sizeof **end);
  (*end)->module = module;
  pthread_mutex_unlock(&registrations_lock);
  pthread_mutex_unlock(&setup_lock);
}

static void load_declaration(struct declaration *declaration, struct device *device) {
  map_enter(&(struct action){.device = device, .site = declaration->site, .async = ACCGO_ASYNC_SYNC},
            &declaration->plan);
}

void modules_load_declarations(struct device *device) {
  for (struct declaration *at = declarations; at; at = at->next)
    load_declaration(at, device);
}

/* A callback of dl_iterate_phdr, which returns whether a span starts as zeros that no file holds. */
static int is_in_bss(struct dl_phdr_info *library, size_t size, void *argument) {
  const struct span *span = argument;
  (void)size;
  for (int i = 0; i < library->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
    const char *start = (const char *)(library->dlpi_addr + segment->p_vaddr);
    if (segment->p_type == PT_LOAD && span->host >= start + segment->p_filesz && span->host < start + segment->p_memsz)
      return true;
  }
  return false;
}

/* A large array with no initialiser is not read, so that neither it nor its copy takes up memory. */
static char *initial_value(struct span *span) {
  enum { LARGE = 1 << 20 };
  if (!(span->flags & ACCGO_TO) && span->size >= LARGE && dl_iterate_phdr(is_in_bss, span))
    return allocate_record(span->size);
  return memcpy(allocate_aligned(span->size, 1), span->host, span->size);
}

/* Devices are opened late, but must get the values that the program started with. Under create too, as a static
 * variable of a GPU's own would. */
static void keep_initial_values(struct plan *plan) {
  FOR_EACH_SPAN(span, plan) {
    span->flags = (span->flags | ACCGO_HOLD) & ~(int64_t)ACCGO_FROM;
    if (span->size > 0 && !span->is_table) {
      span->initial = initial_value(span);
      span->flags |= ACCGO_TO;
    }
    if (checker() && span->size > 0)
      checker()->declared(span->host, span->size);
  }
}

void rt_accgo1_declare(const struct accgo_module *module, const struct accgo_directive *directive) {
  if (!(module->devices & ~(int64_t)(ACCGO_HOST | ACCGO_MULTICORE)))
    return;
  struct declaration *declaration = allocate_record(sizeof *declaration);
  declaration->module = module;
  declaration->site = directive->site;
  plan_mapping(&declaration->plan, NULL, directive);
  keep_initial_values(&declaration->plan);

  pthread_mutex_lock(&setup_lock);
  struct declaration **end = &declarations;
  while (*end)
    end = &(*end)->next;
  *end = declaration;
  FOR_EACH_DEVICE(device)
    if (has_separate_memory(device) && device->is_open)
      load_declaration(declaration, device);
  pthread_mutex_unlock(&setup_lock);
}

static void unload_declaration(struct declaration *declaration) {
  struct plan *plan = &declaration->plan;
  FOR_EACH_DEVICE(device)
    if (has_separate_memory(device) && device->is_open)
      map_exit(&(struct action){.device = device, .site = declaration->site, .async = ACCGO_ASYNC_SYNC}, plan);
  FOR_EACH_SPAN(span, plan)
    free(span->initial);
  plan_release(plan);
  free(declaration);
}

static void remove_declarations(const struct accgo_module *module) {
  struct declaration **link = &declarations;
  while (*link) {
    struct declaration *declaration = *link;
    if (declaration->module == module) {
      *link = declaration->next;
      unload_declaration(declaration);
    } else {
      link = &declaration->next;
    }
  }
}

static void remove_registration(const struct accgo_module *module) {
  struct registration **link = &registrations;
  while (*link && (*link)->module != module)
    link = &(*link)->next;
  struct registration *registration = *link;
  if (!registration)
    return;
  pthread_mutex_lock(&registrations_lock);
  *link = registration->next;
  pthread_mutex_unlock(&registrations_lock);
  free(registration);
}

void rt_accgo1_unregister(const struct accgo_module *module) {
  process_finish_work(); /* queued regions are about to lose their code */
  if (process_is_exiting())
    return; /* later destructors may still run regions */
  pthread_mutex_lock(&setup_lock);
  remove_declarations(module);
  constants_unregister(module);
  remove_registration(module);
  for (int type = 0; type < DRIVER_COUNT; type++) {
    const struct driver *driver = driver_at(type);
    if (module->devices & driver->kind && driver->unload_code)
      driver->unload_code();
  }
  pthread_mutex_unlock(&setup_lock);
}
