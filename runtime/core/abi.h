/* Version 1 of the interface between compiled objects and the runtime.
 *
 * Objects outlive releases, so nothing here may change meaning, order or size. A later release adds entry points and
 * flag bits, and raises ACCGO_ABI_LEVEL. Every field is eight bytes wide. internal/abi holds the compiler's side of
 * these definitions. */
#ifndef ACCGO_ABI_H
#define ACCGO_ABI_H

#include <stddef.h>
#include <stdint.h>

#define ACCGO_ABI_LEVEL 2

/* Kinds of device, as bits. */
enum {
  ACCGO_HOST = 0x1,
  ACCGO_MULTICORE = 0x2,
  ACCGO_SIM = 0x4,
  ACCGO_NVIDIA = 0x8,
  ACCGO_OMPTARGET = 0x10,
};

/* The flag of a global that is a function, whose address is the same on every device. */
enum { ACCGO_FUNCTION_ADDRESS = 0x40000000 };

/* A host variable that routines use. */
struct accgo_global {
  const char *name;
  int64_t flags; /* ACCGO_PRESENT: absence is an error. Else an absent one gets a read-only copy. */
  void *host;
  int64_t size;
};

/* Flags of an image. */
enum { ACCGO_USES_HEAP = 0x1, ACCGO_RECURSES = 0x2 };
enum {
  ACCGO_USES_MAILBOX = 0x100,   /* the runtime must set its variable accgo1_mailbox */
  ACCGO_CALLS_POINTERS = 0x200, /* it must be loaded with all images that have targets, listed in accgo1_targets */
  ACCGO_HAS_TARGETS = 0x400,    /* its variable NAME_targets is a table of routines, which starts with a link */
};

/* An object's code for NVIDIA GPUs. Its lists of names end with null. */
struct accgo_image {
  const char *ptx;
  int64_t flags;
  /* Unique in the program. It also names the PTX array that has the device address of each global. */
  const char *name;
  int64_t global_count;
  const struct accgo_global *globals;
  const char *const *imports, *const *exports; /* routines */
  /* The names of the images that the linker merged into this one, which replaces them. */
  const char *const *parts;
};

/* One for each object file. */
struct accgo_module {
  int64_t abi_level;
  const char *file;
  int64_t devices;                 /* every kind that it was built for */
  int64_t preference;              /* the kinds in the order of -acc=, one to a byte, first in the lowest */
  const struct accgo_image *image; /* there only if devices has ACCGO_NVIDIA; it may be null */
};

/* Flags of a static object. */
enum {
  ACCGO_NEVER_WRITTEN = 0x1,
  ACCGO_LITERAL = 0x2, /* it is never written, and no code can name it */
};

/* A constant table of pointers, or an object that one leads to. */
struct accgo_static {
  char *host;
  int64_t size; /* 0 if it is not known */
  int64_t flags;
  int64_t pointer_count; /* 0 for an object that may be written */
  const struct accgo_static_pointer *pointers;
};

struct accgo_static_pointer {
  void **slot;
  const struct accgo_static *target;
};

/* The source location of a directive. */
struct accgo_site {
  const char *file;
  const char *function; /* empty at file scope */
  const char *name;     /* "parallel loop", "enter data", ... */
  int64_t line;
  int64_t end_line;
  /* The loops of host code that repeat it, in the same file; or 0. */
  int64_t inner_loop_line, outer_loop_line;
};

/* Flags of a data item. Those up to ACCGO_HOLD have libomptarget's values. */
enum {
  ACCGO_TO = 0x1,
  ACCGO_FROM = 0x2,
  /* Copy even when the reference counters say not to. */
  ACCGO_ALWAYS = 0x4,
  /* finalize: zero the dynamic counter, or the attachment counter. */
  ACCGO_DELETE = 0x8,
  /* firstprivate: a snapshot in device memory, taken when the launch is queued and released after it. It is not in the
   * present table. A shared-memory device uses the original. */
  ACCGO_PRIVATE = 0x80,
  /* The compiler added the item. It is skipped where it is null or in device memory. Where it is partly present that is
   * no error: if a device block reserved for an enclosing struct covers it the gaps are mapped, and otherwise the first
   * overlapping entry gives its device address. */
  ACCGO_IMPLICIT = 0x200,
  /* Absence is an error. An update without this flag is if_present; so is a use_device. */
  ACCGO_PRESENT = 0x1000,
  /* Use the structured reference counter. */
  ACCGO_HOLD = 0x2000,

  ACCGO_ZERO = 0x10000,
  ACCGO_NO_CREATE = 0x20000,
  /* attach or detach: address is that of a pointer, and nothing is mapped. With ACCGO_IMPLICIT it is skipped unless
   * both the pointer and its target are present, and never replaces what the program has put in the device's copy.
   * ACCGO_FROM then says that the region may change the pointer. With one dimension it stands for a row of pointers,
   * which are attached only if the directive makes them present. With ACCGO_TO, nothing is attached: address
   * leads to data that the region may copy attached pointers into, which are translated when that is copied back.
   * ACCGO_UNCERTAIN then says that they need not be aligned. */
  ACCGO_ATTACH = 0x40000,
  /* The item is one whole pointer. With ACCGO_PRESENT, it is enough that its target is present or that it is null.
   * Otherwise, when the item is copied to the device and its target is present, the device copy gets the device
   * address, and a copy back turns a device address into the host's. */
  ACCGO_POINTER = 0x80000,
  /* alwaysin and alwaysout: ACCGO_ALWAYS for one direction. */
  ACCGO_ALWAYS_TO = 0x100000,
  ACCGO_ALWAYS_FROM = 0x200000,
  /* declare device_resident and declare link. */
  ACCGO_RESIDENT = 0x400000,
  ACCGO_LINK = 0x800000,
  /* With ACCGO_IMPLICIT: the compiler worked the section out from the region's subscripts. It is mapped only if nothing
   * else maps the pointer's data, and shares a block with any it overlaps. */
  ACCGO_INFERRED = 0x1000000,
  /* With ACCGO_PRIVATE, for a scalar: if it is present, its copy serves and there is no snapshot. With ACCGO_POINTER
   * too, the snapshot's value is translated as an argument with these flags is. */
  ACCGO_UNLESS_PRESENT = 0x2000000,
  /* With ACCGO_FROM: the host's memory may be read-only, so it is written only if it differs. */
  ACCGO_IF_CHANGED = 0x4000000,
  /* With ACCGO_IMPLICIT: the section may reach past its object. Only what can be read of it is copied in, and only
   * the bytes that the region changes are copied back. Nor need the pointer that leads to it exist. */
  ACCGO_UNCERTAIN = 0x8000000,
  /* The data gets a copy even where the device could share the host's. The module must require ACCGO_CAPTURES. */
  ACCGO_CAPTURE = 0x10000000,
  /* The elements have members that are mapped with them. A struct accgo_shape follows the item's dimensions. */
  ACCGO_SHAPED = 0x20000000,
  /* The item is C++'s this[0:1], which may be a base or a member of an object that is mapped later. Its copy then moves
   * into that object's. */
  ACCGO_OBJECT = 0x8000,
  /* The pointer at the item's address is followed by one to the end of the same array, which is attached with it. */
  ACCGO_HAS_END = 0x4000,
  /* With ACCGO_ATTACH: the pointer starts a CFI_cdesc_t of Fortran, the rest of which is copied to the device too. */
  ACCGO_DESCRIPTOR = 0x40000000,
};

/* One subscript or section. */
struct accgo_dimension {
  int64_t lower;
  int64_t extent;
  int64_t stride; /* bytes from one index to the next */
  int64_t length; /* the declared length of an array, or ACCGO_THROUGH_POINTER */
};

enum {
  /* What this dimension indexes is a pointer, which is loaded first. */
  ACCGO_THROUGH_POINTER = -1,
  /* An array with no declared length. */
  ACCGO_UNKNOWN_LENGTH = -2,
};

struct accgo_shape {
  /* Calls accgo1_shape_member with walk, for each member of an element that has a shape. */
  void (*members)(void *element, void *walk);
  int64_t size; /* of a struct; an element of the item may be an array of them */
};

/* One variable in a clause. The runtime keeps no pointer to an item or its dimensions. */
struct accgo_item {
  const char *name; /* as spelled: "s.a[1:n]" */
  int64_t flags;
  void *address; /* of the variable or member, before the first dimension is applied */
  int64_t size;  /* bytes left after the last dimension; with none, of the whole */
  int64_t rank;
  const struct accgo_dimension *dimensions; /* outermost first */
  /* For a member, the outermost struct that holds it by value; else null and 0. Members of one struct share a device
   * block of the struct's size, so they keep their distances. */
  void *parent;
  int64_t parent_size;
};

enum {
  ACCGO_ASYNC_NOVAL = -1, /* acc_async_noval: the default queue */
  ACCGO_ASYNC_SYNC = -2,  /* acc_async_sync: no async clause */
  ACCGO_WAIT_ALL = -1,    /* wait_count of a wait with no list */
  ACCGO_CURRENT_DEVICE = INT32_MIN,
};

/* The clauses that any executable directive may have. Items come in any order, and one variable may be in several: the
 * result is that of mapping enclosing ranges first, copying if any item of the range asks for it, and attaching last.
 * Leaving goes the other way round. */
struct accgo_directive {
  const struct accgo_site *site;
  int64_t async;
  int64_t wait_count;
  const int64_t *waits;
  int64_t wait_device; /* devnum, or ACCGO_CURRENT_DEVICE */
  int64_t item_count;
  const struct accgo_item *items;
};

/* A host address in a region's argument block, which the runtime turns into a device address. */
struct accgo_argument {
  const char *name;
  int64_t offset; /* in the block */
  /* The directive's item whose first level of memory it points at, with any lower bound; or -1 to look it up: by the
   * pointer values that entries were mapped through, then by containment. */
  int64_t item;
  /* ACCGO_PRESENT: the region may dereference it, so a device that can should make that fault, and name it, when it is
   * neither null, present nor in device memory. Otherwise it stays as it is. */
  int64_t flags;
};

/* The code of a compute construct for some kinds of device. */
struct accgo_code {
  int64_t devices;
  int64_t format;
  const void *entry;
};

enum {
  /* entry is a void (*)(void *block). It runs once, on one thread of the host, and calls accgo1_run_gangs or
   * accgo1_launch. */
  ACCGO_CODE_CPU = 1,
};

/* What is constant about a compute construct. */
struct accgo_region {
  int64_t block_size;
  int64_t block_alignment;
  int64_t argument_count;
  const struct accgo_argument *arguments;
  int64_t code_count;
  const struct accgo_code *codes;
};

struct accgo_launch {
  const struct accgo_region *region;
  void *block;     /* the runtime may change it, and copies it if the launch is queued */
  int64_t on_host; /* if(0) or self: run on the calling thread, with no data actions */
  /* 0 where the clause is absent. The block has them too; these are for tools and devices. */
  int64_t num_gangs[3];
  int64_t num_workers;
  int64_t vector_length;
};

/* Called by each object's constructor, before any other entry point, and by its destructor. */
void accgo1_register(const struct accgo_module *module);
void accgo1_unregister(const struct accgo_module *module);

/* Lists the constant tables of pointers that a module's device code may use, and all that they lead to. The list ends
 * with null. */
void accgo1_register_statics(const struct accgo_module *module, const struct accgo_static *const *statics);

/* What a module needs of the whole program. Its constructor says so, after accgo1_register. */
enum {
  ACCGO_UNIFIED = 0x1,      /* -gpu=mem:unified */
  ACCGO_CAPTURES = 0x2,     /* a device that shares memory may have copies too */
  ACCGO_GANG_NUMBERS = 0x4, /* regions ask which gang they are */
  ACCGO_SIM_IS_NVIDIA = 0x8 /* it knows acc_device_nvidia, and not acc_device_sim */
};
void accgo1_require(int64_t features);

/* The flags of the item are 0 or ACCGO_SHAPED. It takes the rest from the clause. */
void accgo1_shape_member(void *walk, const struct accgo_item *item);

/* A declare at file scope or of a static, from a constructor. Its data stays mapped on every device. */
void accgo1_declare(const struct accgo_module *module, const struct accgo_directive *directive);

/* A data construct, or a declare in a function. The exit undoes what the entry mapped, whatever has happened to the
 * pointers since, on the same device and queue. The handle may be null. */
void *accgo1_data_begin(const struct accgo_directive *directive);
void accgo1_data_end(void **handle);

void accgo1_enter_data(const struct accgo_directive *directive);
void accgo1_exit_data(const struct accgo_directive *directive);
void accgo1_update(const struct accgo_directive *directive);
void accgo1_wait(const struct accgo_directive *directive);
void accgo1_compute(const struct accgo_directive *directive, const struct accgo_launch *launch);

/* host_data: the device address for a host one, found like an argument with no item. */
void *accgo1_use_device(const struct accgo_site *site, const char *name, int64_t flags, void *host);

/* kinds is a set of device kinds, 0 for no device_type clause, or -1 for device_type(*); a kind that this runtime has
 * no bit for is ACCGO_OTHER_KIND. number may be ACCGO_CURRENT_DEVICE. */
enum { ACCGO_OTHER_KIND = 0x40000000 };
void accgo1_init(const struct accgo_site *site, int64_t kinds, int64_t number);
void accgo1_shutdown(const struct accgo_site *site, int64_t kinds, int64_t number);
void accgo1_set_device(const struct accgo_site *site, int64_t kinds, int64_t number);
void accgo1_set_default_async(const struct accgo_site *site, int64_t queue);

/* The kind that runs the calling region, or else the current kind of the calling host thread. */
int64_t accgo1_device_kind(void);

/* Stops the program at a directive, for a value that only the compiled code can check. The message is "WHAT is VALUE,
 * but must be REQUIREMENT". */
_Noreturn void accgo1_bad_value(const struct accgo_site *site, const char *what, int64_t value,
                                const char *requirement);

/* Where the host can read the value that a region launched now would find in a variable. That is host, or buffer if the
 * variable is present. It waits for any queued work that may change it. */
const void *accgo1_latest(const struct accgo_site *site, const void *host, int64_t size, void *buffer);

/* The value of a pointer that the host may have no right to read. It is null if it cannot be read. */
void *accgo1_peek(const void *pointer);

/* The rest is called from regions. */

/* Whether the running region can read some bytes with no fault. */
int64_t accgo1_is_readable(const void *address, int64_t size);

/* Where the calling thread keeps the result of a test that depends only on some bytes. That is negative unless it was
 * stored for the same bytes not long ago. The address is valid until the next call. */
int64_t *accgo1_verdict_on(const void *list, int64_t bytes);

/* Whether the calling thread rounds to nearest, and no floating-point exception traps. */
int64_t accgo1_has_default_modes(void);

/* Runs gangs 0 to count-1, as calls for runs of consecutive gangs [first, end), and waits for them. No gang may wait
 * for another. Within a gang, or on the host device, they run on the caller. */
void accgo1_run_gangs(void (*gangs)(void *shared, int64_t first, int64_t end), void *shared, int64_t count);

/* 64 on a processor of x86-64-v4, else 32 on one with AVX2, BMI, BMI2 and POPCNT, else 16. It is 16 too unless
 * accgo1_has_default_modes. */
int64_t accgo1_vector_bytes(void);

/* About how much the last-level caches of the usable processors hold. */
int64_t accgo1_cache_bytes(void);

/* Private storage, aligned to 64 bytes, never null. It comes from the calling thread's arena and is released by that
 * thread, usually but not always last in, first out. */
void *accgo1_scratch_allocate(int64_t size);
void accgo1_scratch_release(void *memory);

/* The same, for storage that another thread releases. */
void *accgo1_shared_allocate(int64_t size);
void accgo1_shared_release(void *memory);

/* For a routine on a device with separate memory: the copy of a global variable on the device that is running the
 * caller. With ACCGO_PRESENT an absent one is an error, else the host's serves. */
void *accgo1_global_address(const char *name, int64_t flags, void *host, int64_t size);

/* A thread's own sums for some bytes of an array that a launch adds to atomically. The sum for an address is a distance
 * further on. */
struct accgo_tally {
  int64_t start, bytes, distance;
};

enum { ACCGO_TALLY_INT32, ACCGO_TALLY_INT64, ACCGO_TALLY_FLOAT, ACCGO_TALLY_DOUBLE };

/* These bracket a launch that makes about so many additions of one of those kinds. The end adds the sums to the array.
 */
void *accgo1_tally_begin(int64_t kind, int64_t additions);
void accgo1_tally_end(void *tally);

struct accgo_tally *accgo1_tally_of_thread(void *tally);

/* Makes the thread's sums reach to an address, if they may. */
void accgo1_tally_extend(struct accgo_tally *own, const void *address);

/* Adds to the array at once the thread's sums for some bytes, which are aligned to their number. */
void accgo1_tally_settle(struct accgo_tally *own, const void *address, int64_t size);

/* Brackets an atomic operation on a value too wide for the processor. */
void accgo1_atomic_lock(const void *address);
void accgo1_atomic_unlock(const void *address);

/* Flags of a kernel. */
enum {
  ACCGO_GANG_IS_THREAD = 0x1, /* otherwise a gang is a block */
  ACCGO_SYNCHRONIZES = 0x2,   /* it has barriers or shuffles, so a block is made of whole warps */
  ACCGO_REDUCES = 0x4,        /* each block leaves a partial result, so fewer are better */
  ACCGO_REUSES = 0x8,         /* the threads of a block read the same data, so more are better */
  ACCGO_HAS_AXES = 0x10,      /* blocks and threads are laid out in three dimensions, and every thread is a gang */
};

/* A function that a grid of threads runs. */
struct accgo_kernel {
  const char *name;
  const struct accgo_module *module;
  void (*simulated)(void **parameters); /* null in the code for a real GPU */
  int64_t flags;
  int64_t block_shared_bytes, warp_shared_bytes;
};

/* The size of one launch. */
struct accgo_grid {
  int64_t gangs;   /* 0 leaves the choice to accgo1_plan_grid */
  int64_t trips;   /* more gangs than this would have no work */
  int64_t threads; /* in a block: the number requested, or 0 */
  /* Device memory that the launch will need for each gang and each thread. */
  int64_t gang_bytes, thread_bytes;
  int64_t blocks;
  /* These are there only with ACCGO_HAS_AXES. Given the iterations along each axis, accgo1_plan_grid chooses the
   * threads along each side of a block, and the span of iterations that one block steps through. */
  int64_t extents[3], sides[3], spans[3];
};

/* Chooses gangs, threads and blocks. */
void accgo1_plan_grid(const struct accgo_kernel *kernel, struct accgo_grid *grid);

/* parameters has the address of each value. The kernel follows the region's earlier ones. */
void accgo1_launch(const struct accgo_kernel *kernel, const struct accgo_grid *grid, void **parameters);

/* A uint32_t in device memory that is 0, for the next kernel to count its finished blocks in. That kernel must leave it
 * as 0. */
void *accgo1_block_counter(void);

/* Device memory for count things of a size, aligned to 256 bytes and never null. Its release takes effect after the
 * kernels launched so far. */
void *accgo1_workspace_allocate(int64_t count, int64_t size);
void accgo1_workspace_release(void *memory);

/* A workspace that starts as a copy of some of the host's memory. */
void *accgo1_workspace_copy(const void *host, int64_t size);

/* Waits for the kernels launched so far, and reads device memory. */
void accgo1_fetch(void *host, const void *memory, int64_t size);

/* Stores two uintptr_t: the start and end of the present data that a device address is in, or else of the next above
 * it, since a section need not start at index 0. They are 0 if there is none. */
void accgo1_present_range(const void *memory, void *limits);

/* What a kernel on sim calls in place of a GPU's registers and instructions. place tells apart the barriers and
 * shuffles of an object, since threads that meet must be at the same one. */
int64_t accgo1_gpu_thread(void);
int64_t accgo1_gpu_threads(void);
int64_t accgo1_gpu_block(void);
int64_t accgo1_gpu_blocks(void);
int64_t accgo1_gpu_thread_along(int64_t axis);
int64_t accgo1_gpu_threads_along(int64_t axis);
int64_t accgo1_gpu_block_along(int64_t axis);
int64_t accgo1_gpu_blocks_along(int64_t axis);
void *accgo1_gpu_shared(void);
void accgo1_gpu_barrier(int64_t place);
void accgo1_gpu_warp_barrier(int64_t place);
uint32_t accgo1_gpu_shuffle(int64_t place, uint32_t value, uint32_t source_lane);

/* Stops the program unless a GPU could reach some bytes, and they are aligned as the code assumes. The site's name is
 * that of the pointer or the array, base, that the address was computed from. */
void accgo1_gpu_access(const struct accgo_site *site, const void *address, const void *base, int64_t size,
                       int64_t alignment, int64_t is_write);

/* Lets kernels read a constant that their code names. */
void accgo1_gpu_constant(const void *address, int64_t size);

/* A kernel has freed one block of the heap and allocated another. Either may be null. */
void accgo1_gpu_heap(const void *freed, const void *memory, int64_t size);

/* A function of the host's, and the routine that sim calls for a pointer to it. */
struct accgo_target {
  const void *function;
  void *routine;
};

/* The targets of one object. Its constructor adds them, and its destructor removes them. */
struct accgo_targets {
  struct accgo_targets *next; /* for the runtime */
  int64_t count;
  struct accgo_target pairs[];
};
void accgo1_add_targets(struct accgo_targets *targets);
void accgo1_remove_targets(struct accgo_targets *targets);

/* The routine that a pointer to a function stands for. It stops the program if there is none. */
void *accgo1_find_routine(const struct accgo_site *site, const void *function);

/* A routine that no GPU can run has been called. That is a warning on sim, and stops the program on a GPU. */
void accgo1_host_only(const struct accgo_site *site, const char *problem);

/* Device code cannot go on, as where it would throw an exception. This stops the program on every device. */
void accgo1_stop(const struct accgo_site *site, const char *problem);

/* The struct hook_table of ../check/hooks.h, or null if the runtime in use has no checker. */
const void *accgo1_checker(void);

/* What -gpu=managed puts in place of the C library's functions. */
void *accgo1_managed_malloc(size_t size);
void *accgo1_managed_calloc(size_t count, size_t size);
void *accgo1_managed_realloc(void *memory, size_t size);
void *accgo1_managed_aligned_alloc(size_t alignment, size_t size);
int accgo1_managed_posix_memalign(void **memory, size_t alignment, size_t size);
void accgo1_managed_free(void *memory);
/* The usable size of the managed block that starts at an address, or 0 if none does. */
size_t accgo1_managed_size(const void *memory);

#endif
