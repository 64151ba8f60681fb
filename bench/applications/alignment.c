/* Scores short reads against their references by local alignment, one row of the table at a time.
 */
#include "../kernel.h"

enum { LONGEST = 64 };

struct scoring {
  int match, mismatch, gap;
};

static int pairs, length, *scores;
static char *reads, *references;
static struct scoring scoring;

static char random_base(void) { return "ACGT"[(int)(4 * next_random())]; }

void set_up(void) {
  pairs = opaque(2000), length = opaque(40);
  scoring = (struct scoring){opaque(2), opaque(-3), opaque(2)};
  reads = allocate(pairs, length), references = allocate(pairs, length);
  scores = allocate(pairs, sizeof *scores);
  for (int i = 0; i < pairs * length; i++) {
    reads[i] = references[i] = random_base();
    if (next_random() < 0.3)
      reads[i] = random_base();
  }
}

#ifndef _OPENMP
#pragma acc routine seq
#endif
static int larger(int a, int b) { return a > b ? a : b; }

static void align(int n, int len, const char *a, const char *b, struct scoring s, int *score) {
#ifdef _OPENMP
#pragma omp parallel for
#else
#pragma acc parallel loop copyin(a[0 : n * len], b[0 : n * len]) copyout(score[0 : n])
#endif
  for (int p = 0; p < n; p++) {
    int row[LONGEST + 1], best = 0;
    for (int j = 0; j <= len; j++)
      row[j] = 0;
    for (int i = 0; i < len; i++) {
      int diagonal = 0;
      for (int j = 1; j <= len; j++) {
        int paired = diagonal + (a[p * len + i] == b[p * len + j - 1] ? s.match : s.mismatch);
        int skipped = larger(row[j], row[j - 1]) - s.gap;
        diagonal = row[j];
        row[j] = larger(larger(paired, skipped), 0);
        best = larger(best, row[j]);
      }
    }
    score[p] = best;
  }
}

void run(void) { align(pairs, length, reads, references, scoring, scores); }

double checksum(void) { return digest_ints(scores, pairs); }
