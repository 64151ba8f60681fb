/* A work-stealing pool. A job is one launch's gangs. Each thread has a fixed share of them, so that it touches the same
 * data in every launch. It takes its share in shrinking pieces, and then steals pieces of the other shares. A job ends
 * when its gangs have run, so the caller never waits for a thread that is asleep or descheduled. */
#include "pool.h"
#include "../core/device.h"
#include "../core/entry_points.h"
#include "../core/environment.h"
#include "../core/error.h"
#include "../core/needs.h"
#include "../core/sanitizer.h"
#include "cores.h"
#include "floating.h"

#include <sched.h>
#include <stdlib.h>

/* Jobs and shares are each described by one atomic word, with a count in the bits of COUNT_MASK:
 *
 *   job:   the job's serial number | its number of gangs
 *   share: the serial number of the last job that took from it | the number of gangs taken
 *
 * So shares need no resetting between jobs, and a thread that wakes late cannot take gangs of a later job. */
enum { COUNT_MASK = 0xffff };

enum {
  MAX_THREADS = 4096,
  SPINS_BEFORE_YIELDING = 1000,
  NANOSECONDS_BEFORE_SLEEPING = 1000000,
  /* A caller that finds the pool busy runs one part in this many of its gangs alone, and then tries again. */
  BUSY_POOL_PIECES = 16,
};

struct job {
  void (*gangs)(void *shared, int64_t first, int64_t end);
  void *shared;
  int64_t first;
  const struct execution *execution;
  uint64_t floating_modes; /* the caller's, or a result would depend on which thread ran a gang */
  uint32_t floating_flags; /* those that the caller had raised before */
};

struct share {
  _Alignas(FALSE_SHARING_RANGE) _Atomic uint64_t word;
};

/* A counter that threads wait on. */
struct wait_counter {
  _Atomic uint64_t value;
  atomic_int sleepers;
};

static struct pool {
  _Alignas(FALSE_SHARING_RANGE) struct wait_counter announced;
  struct job job;

  /* Gangs that workers have ever finished. */
  _Alignas(FALSE_SHARING_RANGE) struct wait_counter finished;
  _Atomic uint32_t floating_flags; /* those that the job has raised and its caller may lack */

  _Alignas(FALSE_SHARING_RANGE) atomic_bool is_busy;
  uint64_t last_word, last_finished;

  _Alignas(FALSE_SHARING_RANGE) int threads; /* with the caller; 0 until they are started */
  int spins;
  struct share *shares;
  pthread_mutex_t sleep_lock;
  pthread_cond_t job_announced, job_finished;
} pool;

/* Returns the counter's value once it differs from the one seen. It spins, then yields, then sleeps. */
static uint64_t wait_for_change(struct wait_counter *counter, uint64_t seen, pthread_cond_t *condition) {
  uint64_t value;
  for (int spin = 0; spin < pool.spins; spin++) {
    value = counter->value;
    if (value != seen)
      return value;
    spin_pause();
  }
  int64_t start = monotonic_nanoseconds();
  while (monotonic_nanoseconds() - start < NANOSECONDS_BEFORE_SLEEPING) {
    value = counter->value;
    if (value != seen)
      return value;
    sched_yield();
  }
  pthread_mutex_lock(&pool.sleep_lock);
  counter->sleepers++;
  while ((value = counter->value) == seen)
    pthread_cond_wait(condition, &pool.sleep_lock);
  counter->sleepers--;
  pthread_mutex_unlock(&pool.sleep_lock);
  return value;
}

static void wake_sleepers(struct wait_counter *counter, pthread_cond_t *condition) {
  if (counter->sleepers > 0) {
    /* Once the lock has been free, each sleeper is inside pthread_cond_wait and cannot miss the broadcast. */
    pthread_mutex_lock(&pool.sleep_lock);
    pthread_mutex_unlock(&pool.sleep_lock);
    pthread_cond_broadcast(condition);
  }
}

static uint32_t share_count(uint64_t job) { return MINIMUM((uint32_t)(job & COUNT_MASK), (uint32_t)pool.threads); }

/* Runs gangs on a worker, in the floating-point environment of the job's caller. */
static void run_for_caller(int64_t first, int64_t end) {
  const struct job *job = &pool.job;
  if (floating_modes() != job->floating_modes || floating_flags() & ~job->floating_flags)
    set_floating_modes(job->floating_modes);
  job->gangs(job->shared, first, end);
  uint32_t raised = floating_flags() & ~job->floating_flags;
  if (raised)
    pool.floating_flags |= raised;
}

/* Runs what is left of a share, and returns how many gangs that was. */
static uint32_t run_share(uint64_t job, uint32_t index, bool is_caller) {
  uint32_t count = job & COUNT_MASK;
  uint64_t serial = job - count;
  uint32_t shares = share_count(job);
  uint32_t first = count * index / shares;
  uint32_t length = count * (index + 1) / shares - first;
  uint32_t ran = 0;
  _Atomic uint64_t *share = &pool.shares[index].word;
  uint64_t word = atomic_load_explicit(share, memory_order_relaxed);
  for (;;) {
    /* Positive if this job has not yet taken from the share, and negative if a later job has. */
    int64_t age = (int64_t)(serial - (word & ~(uint64_t)COUNT_MASK));
    uint32_t taken = age > 0 ? 0 : word & COUNT_MASK;
    if (age < 0 || taken == length)
      return ran;
    /* A piece is a third of what is left, but at least a 64th of the share. */
    uint32_t left = length - taken;
    uint32_t piece = MINIMUM(left, MAXIMUM((left + 2) / 3, length / 64));
    if (!atomic_compare_exchange_weak(share, &word, serial + taken + piece))
      continue;
    word = serial + taken + piece;
    /* The job cannot end before this piece does, so its description is safe to read. */
    int64_t start = pool.job.first + first + taken;
    sanitizer_acquire(&pool.announced);
    this_thread.running = pool.job.execution;
    if (is_caller)
      pool.job.gangs(pool.job.shared, start, start + piece);
    else
      run_for_caller(start, start + piece);
    ran += piece;
  }
}

static void *worker_main(void *argument) {
  uint32_t own = (uint32_t)(uintptr_t)argument;
  this_thread.in_gang = true;
  for (uint64_t job = 0;;) {
    job = wait_for_change(&pool.announced, job, &pool.job_announced);
    uint32_t shares = share_count(job);
    if (own >= shares)
      continue;
    for (uint32_t step = 0; step < shares && pool.announced.value == job; step++) {
      uint32_t ran = run_share(job, (own + step) % shares, false);
      if (ran > 0) {
        sanitizer_release(&pool.finished);
        pool.finished.value += ran;
        wake_sleepers(&pool.finished, &pool.job_finished);
      }
    }
  }
  return NULL;
}

static int wanted_threads(int cores) {
  return environment_number("ACC_NUM_CORES", 1, MAX_THREADS, MINIMUM(cores, MAX_THREADS));
}

int pool_size(void) {
  static atomic_int size;
  if (size == 0)
    size = wanted_threads(usable_cores());
  return size;
}

/* If the system refuses a thread, the pool makes do with those it has. */
static void start_pool(void) {
  int cores = usable_cores();
  int wanted = wanted_threads(cores);
  pool.spins = wanted > cores ? 0 : SPINS_BEFORE_YIELDING;
  pool.shares = allocate_aligned((size_t)wanted * sizeof *pool.shares, FALSE_SHARING_RANGE);
  for (int i = 0; i < wanted; i++)
    atomic_init(&pool.shares[i].word, 0);
  pthread_mutex_init(&pool.sleep_lock, NULL);
  pthread_cond_init(&pool.job_announced, NULL);
  pthread_cond_init(&pool.job_finished, NULL);
  int threads = 1;
  while (threads < wanted && thread_start(worker_main, (void *)(uintptr_t)threads) == 0)
    threads++;
  pool.threads = threads;
}

void pool_forget_threads(void) {
  free(pool.shares);
  pool = (struct pool){0};
}

static void run_job(const struct job *job, uint32_t count) {
  uint64_t serial = (pool.last_word | COUNT_MASK) + 1;
  uint64_t word = serial + count;
  pool.last_word = word;
  pool.job = *job;
  sanitizer_release(&pool.announced);
  pool.announced.value = word;
  wake_sleepers(&pool.announced, &pool.job_announced);

  /* The value of pool.finished once the workers have run all the gangs that the caller has not. */
  uint64_t goal = pool.last_finished + count - run_share(word, 0, true);
  for (uint32_t index = 1; index < share_count(word) && pool.finished.value != goal; index++)
    goal -= run_share(word, index, true);
  for (uint64_t seen = pool.finished.value; seen != goal;)
    seen = wait_for_change(&pool.finished, seen, &pool.job_finished);
  pool.last_finished = goal;
  sanitizer_acquire(&pool.finished);
  if (pool.floating_flags)
    add_floating_flags(atomic_exchange(&pool.floating_flags, 0));
}

/* Runs some of the gangs that remain, and returns how many. */
static int64_t run_some(const struct job *job, int64_t remaining, int64_t total) {
  if (atomic_exchange_explicit(&pool.is_busy, true, memory_order_acquire)) {
    int64_t piece = MINIMUM(remaining, total / BUSY_POOL_PIECES + 1);
    job->gangs(job->shared, job->first, job->first + piece);
    return piece;
  }
  sanitizer_acquire(&pool.is_busy);
  if (pool.threads == 0)
    start_pool();
  if (pool.threads == 1) {
    job->gangs(job->shared, job->first, job->first + remaining);
  } else {
    remaining = MINIMUM(remaining, COUNT_MASK);
    run_job(job, (uint32_t)remaining);
  }
  sanitizer_release(&pool.is_busy);
  atomic_store_explicit(&pool.is_busy, false, memory_order_release);
  return remaining;
}

struct numbered_gangs {
  void (*gangs)(void *shared, int64_t first, int64_t end);
  void *shared;
};

static void run_numbered(void *argument, int64_t first, int64_t end) {
  const struct numbered_gangs *job = argument;
  int64_t outer = this_thread.gang;
  for (int64_t gang = first; gang < end; gang++) {
    this_thread.gang = gang;
    job->gangs(job->shared, gang, gang + 1);
  }
  this_thread.gang = outer;
}

void rt_accgo1_run_gangs(void (*gangs)(void *shared, int64_t first, int64_t end), void *shared, int64_t count) {
  if (count <= 0)
    return;
  struct numbered_gangs numbered = {gangs, shared};
  if (program_needs(ACCGO_GANG_NUMBERS)) {
    gangs = run_numbered;
    shared = &numbered;
  }
  struct thread_state *thread = &this_thread;
  const struct execution *execution = thread->running;
  bool was_in_gang = thread->in_gang;
  thread->in_gang = true;
  thread->shape.gangs = MAXIMUM(thread->shape.gangs, count);
  bool is_serial = count == 1 || was_in_gang || !execution || execution->device->driver->kind == ACCGO_HOST;
  if (is_serial) {
    gangs(shared, 0, count);
  } else {
    struct job job = {gangs, shared, 0, execution, floating_modes(), floating_flags()};
    while (job.first < count)
      job.first += run_some(&job, count - job.first, count);
  }
  thread->in_gang = was_in_gang;
}
