// Loads, stores and atomics, and the address spaces that they go to.
#include "machine.h"

#include <inttypes.h>

const char *const space_names[] = {"generic", "global", "const", "shared", "local", "param"};

// The bytes that an access goes to.
struct place {
  char *bytes;
  size_t size;
  enum space space;
  uint64_t generic; // for global and shared memory
};

// The allocation that each of some recent instructions went to.
static struct ptx_memory recent[61];

void forget_allocations(void) { memset(recent, 0, sizeof recent); }

static uint64_t window_of(const struct thread *thread, enum space space) {
  if (space == LOCAL)
    return LOCAL_WINDOWS + (uint64_t)thread->number * WINDOW_BYTES;
  return space == SHARED ? SHARED_WINDOW : 0;
}

static enum space space_of(uint64_t generic) {
  if (generic - SHARED_WINDOW < WINDOW_BYTES)
    return SHARED;
  return generic >= LOCAL_WINDOWS && generic < CODE_WINDOW ? LOCAL : GLOBAL;
}

// What a thread may reach around an address.
static struct ptx_memory memory_at(const struct thread *thread, enum space space,
                                   uint64_t address) {
  const struct ptx_launch *launch = grid.launch;
  if (space == SHARED)
    return (struct ptx_memory){SHARED_START, grid.shared_bytes, grid.shared};
  if (space == PARAMETER && address >= KERNEL_PARAMETERS_START)
    return (struct ptx_memory){KERNEL_PARAMETERS_START, launch->kernel->parameter_bytes,
                               launch->parameters};
  if (space == PARAMETER || space == LOCAL)
    return (struct ptx_memory){LOCAL_START, thread->stack_bytes, thread->stack};
  struct ptx_memory *memory = &recent[(uintptr_t)thread->next % COUNT_OF(recent)];
  if (address - memory->address >= memory->size)
    *memory = ptx_device_find(address);
  return *memory;
}

static _Noreturn void stop_outside(const struct thread *thread, enum space space, uint64_t address,
                                   size_t size) {
  const char *reason = "out of bounds";
  if (space == LOCAL && address >= WINDOW_BYTES)
    reason = "in another thread's stack, or in the wrong address space";
  else if (space == GLOBAL ? space_of(address) != GLOBAL : address >= WINDOW_BYTES)
    reason = "in the wrong address space";
  else if (space == GLOBAL)
    reason = "not in device memory: out of bounds, released, or the host's";
  stop(thread, PTX_ILLEGAL_ADDRESS, "%zu bytes at the %s address %#" PRIx64 " are %s", size,
       space_names[space], address, reason);
}

static struct place locate(const struct thread *thread, enum space space, uint64_t address,
                           size_t size) {
  if (space == GENERIC) {
    space = space_of(address);
    address -= window_of(thread, space);
  }
  if (space == CONSTANT)
    space = GLOBAL;
  struct ptx_memory memory = memory_at(thread, space, address);
  uint64_t offset = address - memory.address;
  if (offset >= memory.size || size > memory.size - offset)
    stop_outside(thread, space, address, size);
  if (address & (size - 1))
    stop(thread, PTX_MISALIGNED_ADDRESS, "%zu bytes at %#" PRIx64 " are misaligned", size, address);
  return (struct place){memory.bytes + offset, size, space, address + window_of(thread, space)};
}

static struct place place_of(const struct thread *thread, const struct instruction *instruction,
                             int index) {
  const struct operand *operand = &instruction->operands[index];
  uint64_t address = value_of(thread, operand);
  size_t size = (size_t)instruction->type.bits / 8 * instruction->vector_width;
  return locate(thread, instruction->space, operand->is_narrow ? (uint32_t)address : address, size);
}

static void note_access(const struct thread *thread, struct place place, enum access access) {
  if (place.space == GLOBAL || place.space == SHARED)
    shadow_access(thread, place.generic, place.size, access);
}

static uint64_t read_bytes(const char *bytes, size_t size) {
  uint64_t value = 0;
  memcpy(&value, bytes, size);
  return value;
}

uint64_t load_generic(struct thread *thread, uint64_t address, size_t size) {
  struct place place = locate(thread, GENERIC, address, size);
  note_access(thread, place, READ);
  return read_bytes(place.bytes, size);
}

static void load(struct thread *thread, const struct instruction *instruction) {
  struct place place = place_of(thread, instruction, instruction->vector_width);
  if (instruction->flags & IS_VOLATILE) {
    note_access(thread, place, ATOMIC_READ);
    if (thread->last_polled == place.generic)
      thread->state = SPINNING;
    thread->last_polled = place.generic;
  } else if (instruction->flags & IS_FOR_PART_OF_WORD) {
    note_access(thread, place, GUESS);
  } else {
    note_access(thread, place, instruction->flags & IS_NON_COHERENT ? READ_NON_COHERENT : READ);
  }
  size_t size = instruction->type.bits / 8;
  for (int i = 0; i < instruction->vector_width; i++)
    set(thread, &instruction->operands[i],
        extend(read_bytes(place.bytes + i * size, size), instruction->type));
}

static void store(struct thread *thread, const struct instruction *instruction) {
  struct place place = place_of(thread, instruction, 0);
  char bytes[4 * sizeof(uint64_t)];
  size_t size = instruction->type.bits / 8;
  for (int i = 0; i < instruction->vector_width; i++) {
    uint64_t value = value_of(thread, &instruction->operands[1 + i]);
    memcpy(bytes + i * size, &value, size);
  }
  if (instruction->flags & IS_VOLATILE)
    note_access(thread, place, ATOMIC_WRITE);
  else
    note_access(thread, place,
                memcmp(place.bytes, bytes, place.size) == 0 ? WRITE_SAME_VALUE : WRITE);
  memcpy(place.bytes, bytes, place.size);
}

static uint64_t updated(const struct thread *thread, const struct instruction *instruction,
                        enum space space, uint64_t old, int first) {
  struct type type = instruction->type;
  uint64_t b = input(thread, instruction, first);
  bool is_less = type.kind == SIGNED ? (int64_t)b < (int64_t)old : b < old;
  switch (instruction->variant) {
  case ADD:
    return type.kind == FLOATING ? add_atomically(old, b, type, space) : old + b;
  case AND:
    return old & b;
  case OR:
    return old | b;
  case XOR:
    return old ^ b;
  case MIN:
    return is_less ? b : old;
  case MAX:
    return is_less ? old : b;
  case INC:
    return old >= b ? 0 : old + 1;
  case DEC:
    return old == 0 || old > b ? b : old - 1;
  case EXCH:
    return b;
  case CAS:
    return old == b ? input(thread, instruction, first + 1) : old;
  default:
    stop(thread, PTX_UNDEFINED, "unknown atomic operation");
  }
}

// The other bytes of the word may belong to other threads.
static void note_changed_bytes(const struct thread *thread, struct place word, uint64_t changes) {
  note_access(thread, word, GUESS);
  for (size_t i = 0; i < word.size; i++)
    if (changes >> 8 * i & 0xff)
      shadow_access(thread, word.generic + i, 1, ATOMIC_WRITE);
}

// Returns the old value. index is that of the address among the operands.
static uint64_t update(struct thread *thread, const struct instruction *instruction, int index) {
  struct place place = place_of(thread, instruction, index);
  if (place.space != GLOBAL && place.space != SHARED)
    stop(thread, PTX_ILLEGAL_ADDRESS, "%s memory is the wrong address space for an atomic",
         space_names[place.space]);
  uint64_t old = extend(read_bytes(place.bytes, place.size), instruction->type);
  uint64_t value = updated(thread, instruction, place.space, old, index + 1);
  if (instruction->flags & IS_FOR_PART_OF_WORD)
    note_changed_bytes(thread, place, old ^ value);
  else
    note_access(thread, place, ATOMIC_WRITE);
  memcpy(place.bytes, &value, place.size);
  if (value == old && (instruction->variant == EXCH || instruction->variant == CAS))
    thread->state = SPINNING;
  return old;
}

static void atomic(struct thread *thread, const struct instruction *instruction) {
  set_result(thread, instruction, update(thread, instruction, 1));
}

static void reduce(struct thread *thread, const struct instruction *instruction) {
  update(thread, instruction, 0);
}

static void fence(struct thread *thread, const struct instruction *instruction) {
  (void)instruction;
  shadow_fence(thread);
}

// An address of another space is no error until it is used.
static void convert_address(struct thread *thread, const struct instruction *instruction) {
  uint64_t window = window_of(thread, instruction->space), address = input(thread, instruction, 1);
  set_result(thread, instruction,
             instruction->flags & FROM_GENERIC ? address - window : address + window);
}

static void test_space(struct thread *thread, const struct instruction *instruction) {
  set(thread, &instruction->operands[0],
      space_of(value_of(thread, &instruction->operands[1])) == instruction->space);
}

const struct opcode memory_opcodes[] = {
    {"ld", load},
    {"ldu", load},
    {"st", store},
    {"atom", atomic},
    {"red", reduce},
    {"membar", fence},
    {"fence", fence},
    {"cvta", convert_address},
    {"isspacep", test_space},
    {NULL},
};
