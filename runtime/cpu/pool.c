/* Each thread has a fixed share of a job's gangs, so that it meets the same data in every launch.
 * It takes its share in shrinking pieces, and then pieces of the others' shares. A job is over when
 * its gangs are, so the caller never waits for a thread that is asleep or has lost its core. */
#include "pool.h"
#include "../core/device.h"
#include "../core/entry_points.h"
#include "../core/environment.h"
#include "../core/error.h"
#include "../core/sanitizer.h"
#include "cores.h"
#include "floating.h"

#include <sched.h>
#include <stdlib.h>

/* A job's word holds its serial number above its count of gangs. A share's word holds the number of
 * the last job that touched it, above the count of gangs taken. So shares need no resetting, and a
 * thread that wakes late cannot take work from a job that it has not read. */
enum { COUNT_MASK = 0xffff };

enum {
  MOST_THREADS = 4096,
  SPINS_BEFORE_YIELDING = 1000,
  NANOSECONDS_BEFORE_SLEEPING = 1000000,
  /* A caller that finds the pool taken runs this fraction of its gangs before it asks again. */
  LONE_PIECES = 16,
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
  _Alignas(SHARING_DISTANCE) _Atomic uint64_t word;
};

/* A counter that threads wait on. */
struct signal {
  _Atomic uint64_t value;
  atomic_int sleepers;
};

static struct pool {
  _Alignas(SHARING_DISTANCE) struct signal announced;
  struct job job;

  /* Gangs that workers have ever finished. */
  _Alignas(SHARING_DISTANCE) struct signal finished;
  _Atomic uint32_t floating_flags; /* those that the job has raised and its caller may lack */

  _Alignas(SHARING_DISTANCE) atomic_bool is_taken;
  uint64_t last_word, last_finished;

  _Alignas(SHARING_DISTANCE) int threads; /* with the caller; 0 until they are started */
  int spins;
  struct share *shares;
  pthread_mutex_t sleep_lock;
  pthread_cond_t job_announced, job_finished;
} pool;

/* Returns the signal's value once it differs from the one seen. */
static uint64_t await_change(struct signal *signal, uint64_t seen, pthread_cond_t *condition) {
  uint64_t value;
  for (int spin = 0; spin < pool.spins; spin++) {
    value = signal->value;
    if (value != seen)
      return value;
    spin_pause();
  }
  for (int64_t start = monotonic_nanoseconds(); monotonic_nanoseconds() - start < NANOSECONDS_BEFORE_SLEEPING;) {
    value = signal->value;
    if (value != seen)
      return value;
    sched_yield();
  }
  pthread_mutex_lock(&pool.sleep_lock);
  signal->sleepers++;
  while ((value = signal->value) == seen)
    pthread_cond_wait(condition, &pool.sleep_lock);
  signal->sleepers--;
  pthread_mutex_unlock(&pool.sleep_lock);
  return value;
}

static void wake_sleepers(struct signal *signal, pthread_cond_t *condition) {
  if (signal->sleepers > 0) {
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
  uint32_t count = job & COUNT_MASK, shares = share_count(job), ran = 0;
  uint32_t first = count * index / shares, length = count * (index + 1) / shares - first;
  uint64_t serial = job - count;
  _Atomic uint64_t *share = &pool.shares[index].word;
  for (uint64_t word = atomic_load_explicit(share, memory_order_relaxed);;) {
    int64_t age = (int64_t)(serial - (word & ~(uint64_t)COUNT_MASK));
    uint32_t taken = age > 0 ? 0 : word & COUNT_MASK;
    if (age < 0 || taken == length)
      return ran;
    uint32_t piece = MINIMUM(length - taken, MAXIMUM((length - taken + 2) / 3, length / 64));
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

static void *serve_pool(void *argument) {
  uint32_t own = (uint32_t)(uintptr_t)argument;
  this_thread.in_gang = true;
  for (uint64_t job = 0;;) {
    job = await_change(&pool.announced, job, &pool.job_announced);
    uint32_t shares = share_count(job);
    for (uint32_t step = 0; own < shares && step < shares && pool.announced.value == job; step++) {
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

/* If the system refuses a thread, the pool makes do with those it has. */
static void start_pool(void) {
  int cores = usable_cores();
  int wanted = environment_number("ACC_NUM_CORES", 1, MOST_THREADS, MINIMUM(cores, MOST_THREADS));
  pool.spins = wanted > cores ? 0 : SPINS_BEFORE_YIELDING;
  pool.shares = allocate_aligned((size_t)wanted * sizeof *pool.shares, SHARING_DISTANCE);
  for (int i = 0; i < wanted; i++)
    atomic_init(&pool.shares[i].word, 0);
  pthread_mutex_init(&pool.sleep_lock, NULL);
  pthread_cond_init(&pool.job_announced, NULL);
  pthread_cond_init(&pool.job_finished, NULL);
  int threads = 1;
  while (threads < wanted && thread_start(serve_pool, (void *)(uintptr_t)threads) == 0)
    threads++;
  pool.threads = threads;
}

void pool_forget_threads(void) {
  free(pool.shares);
  pool = (struct pool){0};
}

static void run_job(const struct job *job, uint32_t count) {
  uint64_t word = pool.last_word = (pool.last_word | COUNT_MASK) + 1 + count;
  pool.job = *job;
  sanitizer_release(&pool.announced);
  pool.announced.value = word;
  wake_sleepers(&pool.announced, &pool.job_announced);

  uint64_t goal = pool.last_finished + count - run_share(word, 0, true);
  for (uint32_t index = 1; index < share_count(word) && pool.finished.value != goal; index++)
    goal -= run_share(word, index, true);
  for (uint64_t seen = pool.finished.value; seen != goal;)
    seen = await_change(&pool.finished, seen, &pool.job_finished);
  pool.last_finished = goal;
  sanitizer_acquire(&pool.finished);
  if (pool.floating_flags)
    add_floating_flags(atomic_exchange(&pool.floating_flags, 0));
}

/* Runs some of the gangs that remain, and returns how many. */
static int64_t run_some(const struct job *job, int64_t remaining, int64_t total) {
  if (atomic_exchange_explicit(&pool.is_taken, true, memory_order_acquire)) {
    int64_t piece = MINIMUM(remaining, total / LONE_PIECES + 1);
    job->gangs(job->shared, job->first, job->first + piece);
    return piece;
  }
  sanitizer_acquire(&pool.is_taken);
  if (pool.threads == 0)
    start_pool();
  if (pool.threads == 1) {
    job->gangs(job->shared, job->first, job->first + remaining);
  } else {
    remaining = MINIMUM(remaining, COUNT_MASK);
    run_job(job, (uint32_t)remaining);
  }
  sanitizer_release(&pool.is_taken);
  atomic_store_explicit(&pool.is_taken, false, memory_order_release);
  return remaining;
}

void rt_accgo1_run_gangs(void (*gangs)(void *shared, int64_t first, int64_t end), void *shared, int64_t count) {
  if (count <= 0)
    return;
  struct thread_state *thread = &this_thread;
  const struct execution *execution = thread->running;
  bool was_in_gang = thread->in_gang;
  thread->in_gang = true;
  thread->shape.gangs = MAXIMUM(thread->shape.gangs, count);
  if (count == 1 || was_in_gang || !execution || execution->device->driver->kind == ACCGO_HOST) {
    gangs(shared, 0, count);
  } else {
    struct job job = {gangs, shared, 0, execution, floating_modes(), floating_flags()};
    while (job.first < count)
      job.first += run_some(&job, count - job.first, count);
  }
  thread->in_gang = was_in_gang;
}
