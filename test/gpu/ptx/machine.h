// The state of a running grid.
#ifndef MACHINE_H
#define MACHINE_H

#include "program.h"

#include <setjmp.h>

enum { WARP_SIZE = 32, MOST_THREADS = 1024, SECTOR_BYTES = 32 };

// What new registers, stacks and shared memory are filled with. It makes NaNs, and addresses that
// fault.
enum { POISON = 0xff };

struct frame {
  const struct ptx_function *function;
  const struct instruction *call; // in the caller
  size_t first_register, first_byte;
  // Of the stack up to here, from the first call that a compiler could not bound.
  size_t dynamic_bytes;
};

enum thread_state {
  READY,
  SPINNING, // it seems to wait for another thread, so the others run first
  AT_WARP_BARRIER,
  AT_BLOCK_BARRIER,
  EXITED,
};

struct thread {
  // A thread that waits has already passed its barrier.
  const struct instruction *next;
  uint64_t *registers; // of the innermost frame
  enum thread_state state;
  bool carry;
  unsigned index;       // in the block
  uint32_t number;      // in the grid
  uint64_t last_polled; // the address of its last volatile load

  struct frame *frames;
  size_t depth;
  uint64_t *register_stack;
  char *stack;
  size_t frame_capacity, register_capacity, stack_capacity, stack_bytes;
};

// Blocks run one after another, so only one has any state.
struct grid {
  const struct ptx_launch *launch;
  struct ptx_counts counts;
  unsigned block_size;
  uint32_t block;
  struct thread threads[MOST_THREADS];
  char *shared;
  size_t shared_bytes;
  jmp_buf stop;
};

extern struct grid grid;

// Each ends with a null name.
extern const struct opcode integer_opcodes[], floating_opcodes[], memory_opcodes[],
    control_opcodes[];

// schedule.c

// Ends the launch, and names the thread and the instruction that it has just begun.
__attribute__((format(printf, 3, 4))) _Noreturn void
stop(const struct thread *thread, enum ptx_outcome outcome, const char *format, ...);

// integer.c

enum { SPECIAL_REGISTER_COUNT = 13 };
extern const char *const special_registers[SPECIAL_REGISTER_COUNT];
void compute_integer(struct thread *thread, const struct instruction *instruction);
// Finishes a setp.
void set_predicates(struct thread *thread, const struct instruction *instruction, bool truth);

// floating.c

void compute_float(struct thread *thread, const struct instruction *instruction);
double to_double(uint64_t bits, struct type type);
uint64_t from_double(double value, struct type type);
// The sum that atom.add makes. In global memory, that of floats has no subnormal numbers.
uint64_t add_atomically(uint64_t a, uint64_t b, struct type type, enum space space);

// memory.c

extern const char *const space_names[];
// Reads through a generic address, as a load would.
uint64_t load_generic(struct thread *thread, uint64_t address, size_t size);
// Called whenever device memory may have been released.
void forget_allocations(void);

// control.c

void start_thread(struct thread *thread, const struct ptx_function *kernel);
// Carries out the shuffle or barrier that the lanes of a warp have come to. The mask has those that
// are there.
void meet_in_warp(struct thread *lanes, uint32_t mask);
// The lanes that a waiting thread expects.
uint32_t expected_lanes(const struct thread *thread);

// builtins.c

// Gives a function its builtin, if the driver has one of that name.
bool find_builtin(struct ptx_function *function);

// shadow.c

enum access {
  READ,
  READ_NON_COHERENT,
  WRITE,
  WRITE_SAME_VALUE,
  ATOMIC_READ,
  ATOMIC_WRITE,
  GUESS, // a read whose value a compare-and-swap confirms, so that it races with nothing
};

// The address is a generic one, of global or shared memory.
void shadow_access(const struct thread *thread, uint64_t address, size_t size, enum access access);
void shadow_start_block(void);
// The accesses from one call to the next are those of one instruction in one warp.
void shadow_start_request(void);
void shadow_block_barrier(void);
void shadow_warp_barrier(const struct thread *lane);
void shadow_fence(const struct thread *thread);
void shadow_clear(void);

static inline uint64_t value_of(const struct thread *thread, const struct operand *operand) {
  return thread->registers[operand->register_number] + operand->constant;
}

static inline bool truth_of(const struct thread *thread, const struct operand *operand) {
  return (value_of(thread, operand) & 1) != operand->is_negated;
}

// Keeps the bits of a type, and extends them to 64.
static inline uint64_t extend(uint64_t value, struct type type) {
  int spare = (64 - type.bits) & 63;
  return type.kind == SIGNED ? (uint64_t)((int64_t)(value << spare) >> spare)
                             : value << spare >> spare;
}

static inline uint64_t input(const struct thread *thread, const struct instruction *instruction,
                             int index) {
  return extend(value_of(thread, &instruction->operands[index]), instruction->type);
}

static inline void set(struct thread *thread, const struct operand *operand, uint64_t value) {
  thread->registers[operand->register_number] = value;
}

static inline void set_result(struct thread *thread, const struct instruction *instruction,
                              uint64_t value) {
  set(thread, &instruction->operands[0], extend(value, instruction->type));
}

#endif
