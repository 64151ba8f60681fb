/* Loads libomptarget when a program first looks for the device, and calls its mappers. */
#include "../core/library.h"
#include "../core/error.h"
#include "omptarget.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <string.h>

#define VERSIONED_LIBRARY(major) "libomptarget.so." #major ".1"
#define LIBRARY_OF_CLANG(major) VERSIONED_LIBRARY(major)

struct omptarget_functions omptarget;

static const char *const omptarget_symbols[] = {
    "__tgt_target_data_begin_mapper",
    "__tgt_target_data_end_mapper",
    "__tgt_target_data_update_mapper",
    "__tgt_rtl_init",
    "__tgt_init_all_rtls",
    "omp_get_num_devices",
    "omp_get_initial_device",
    "omp_get_mapped_ptr",
    "omp_target_alloc",
    "omp_target_free",
    "omp_target_memcpy",
    "omp_target_associate_ptr",
    "omp_target_disassociate_ptr",
};

static int omptarget_device_count;
static struct message omptarget_problem;

/* The copy that OpenMP code in the program uses comes first, since it has the table. */
static void *open_omptarget(void) {
  Dl_info loaded;
  void *mapper = dlsym(RTLD_DEFAULT, omptarget_symbols[0]);
  if (mapper && dladdr(mapper, &loaded))
    return open_library(loaded.dli_fname, RTLD_NOW);
  /* libomp passes some routines on to it, and finds it only in the global scope. */
  void *library = open_library(LIBRARY_OF_CLANG(__clang_major__), RTLD_NOW | RTLD_GLOBAL);
  return library ? library : open_library("libomptarget.so", RTLD_NOW | RTLD_GLOBAL);
}

static void load_omptarget(void) {
  void *library = open_omptarget();
  if (!library) {
    if (dlsym(RTLD_DEFAULT, "dlopen"))
      message_add(&omptarget_problem,
                  "%s cannot be loaded: install it ('apt-get install liboffload-22-dev' for "
                  "clang-22 on Debian), or add its folder to LD_LIBRARY_PATH",
                  LIBRARY_OF_CLANG(__clang_major__));
    else
      message_add(&omptarget_problem, "a static program cannot load libomptarget");
    return;
  }
  void *functions[COUNT_OF(omptarget_symbols)];
  _Static_assert(sizeof functions == sizeof omptarget, "a symbol for each function");
  for (size_t i = 0; i < COUNT_OF(functions); i++) {
    functions[i] = dlsym(library, omptarget_symbols[i]);
    if (!functions[i]) {
      message_add(&omptarget_problem, "libomptarget is too old: it has no %s", omptarget_symbols[i]);
      return;
    }
  }
  memcpy(&omptarget, (void *)functions, sizeof omptarget);
  omptarget.start();
  /* It starts only the devices that the program has OpenMP code for, and numbers those. */
  if (omptarget.count_devices() == 0)
    omptarget.start_all_devices();
  omptarget_device_count = MINIMUM(omptarget.count_devices(), MAX_DEVICES);
  message_add(&omptarget_problem, "libomptarget has no device");
}

int omptarget_count_devices(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_omptarget);
  return omptarget_device_count;
}

const char *omptarget_why_absent(void) { return omptarget_problem.text; }

/* OpenMP's ident_t. */
struct omptarget_location {
  int32_t reserved, flags, unused, length;
  const char *text;
};

enum { LOCATION_IS_KMPC = 0x2 };

static void add_location_field(struct message *message, const char *text) {
  size_t start = message->length + 1;
  message_add(message, ";%s", text ? text : "unknown");
  for (size_t i = start; i < message->length; i++)
    if (message->text[i] == ';')
      message->text[i] = ',';
}

static void describe_location(struct message *message, const char *first, const char *second, int64_t line) {
  add_location_field(message, first);
  add_location_field(message, second);
  message_add(message, ";%" PRId64 ";0;;", line);
}

/* An interned string. Its key is the hash of the text or, after a collision, the next free number. */
struct interned_name {
  struct node node;
  char text[];
};

/* Interns a mapping's name. libomptarget keeps the pointer until the data is unmapped, which OpenMP code may do without
 * this runtime's knowledge, so the string is never freed. */
static const char *intern_name(const struct device *device, const struct message *message) {
  static struct tree texts[MAX_DEVICES]; /* under the device's lock */
  uintptr_t key = 0;
  for (size_t i = 0; i < message->length; i++)
    key = key * 33 + (unsigned char)message->text[i];
  for (;; key++) {
    const struct interned_name *other = (struct interned_name *)tree_find(&texts[device->number], (void *)key);
    if (!other)
      break;
    if (strcmp(other->text, message->text) == 0)
      return other->text;
  }
  struct interned_name *known = allocate_record(sizeof *known + message->length + 1);
  tree_insert(&texts[device->number], &known->node, (void *)key);
  return memcpy(known->text, message->text, message->length);
}

void *omptarget_map(omptarget_mapper *mapper, const struct action *action, const struct span *span, int64_t flags) {
  const struct accgo_site *site = action->site;
  struct message place = {0}, name = {0};
  describe_location(&place, site->file, site->file ? site->function : site->name, site->line);
  describe_location(&name, span->name, site->file, site->line);
  struct omptarget_location location = {.flags = LOCATION_IS_KMPC, .length = (int32_t)place.length, .text = place.text};
  const char *mapping_name = intern_name(action->device, &name);
  void *base = span->base ? span->base : span->host, *start = span->host;
  int64_t size = (int64_t)span->size;
  mapper(&location, action->device->number, 1, &base, &start, &size, &flags, &mapping_name, NULL);
  return base;
}
