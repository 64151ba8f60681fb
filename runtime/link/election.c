/* Copies find each other through ELF notes, which version scripts, -Bsymbolic and RTLD_LOCAL do not hide as they do
 * symbols. */
#include "election.h"
#include "../core/library.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

/* A copy with the checker outranks every release without one. */
#ifdef ACCGO_CHECKED
enum { RANK = RUNTIME_RELEASE + (1 << 20) };
#else
enum { RANK = RUNTIME_RELEASE };
#endif

/* Other releases read this, as does internal/rtbuild, so fields may only be added at the end. */
struct copy {
  int64_t release;
  int64_t elected; /* guarded by the loader's lock */
  int64_t entries_size;
  const struct entry_table *entries;
};

__attribute__((used)) static struct copy this_copy = {
    .release = RANK,
    .entries_size = sizeof(struct entry_table),
    .entries = &own_entries,
};

/* The note holds the offset from itself to this_copy, which needs no relocation at load time. The flag R (retain) keeps
 * --gc-sections from dropping the note, and so this copy, when the linker has chosen another copy's weak symbols. */
static const char note_name[] = "accgo";
enum { NOTE_TYPE = 1 };
__asm__(".pushsection .note.accgo,\"aR\",%note\n"
        ".balign 4\n"
        ".long 6, 4, 1\n"
        ".asciz \"accgo\"\n"
        ".balign 4\n"
        ".long this_copy - .\n"
        ".popsection");

struct ballot {
  struct copy *winner;
  const char *library;
  bool is_new;
};

static void consider(struct ballot *ballot, struct copy *copy, const char *library) {
  const struct copy *best = ballot->winner;
  /* A copy that was elected earlier goes on serving, even if a newer one has been loaded since. */
  bool wins = !best || copy->elected || (!best->elected && copy->release > best->release);
  if (wins) {
    ballot->winner = copy;
    ballot->library = library;
  }
}

static void read_notes(struct ballot *ballot, const struct dl_phdr_info *library, const ElfW(Phdr) * segment) {
  size_t mask = segment->p_align == 8 ? 7 : 3;
  char *notes = (char *)(library->dlpi_addr + segment->p_vaddr);
  for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
    const ElfW(Nhdr) *note = (const void *)(notes + at);
    size_t content = (at + sizeof *note + note->n_namesz + mask) & ~mask;
    bool has_own_name = note->n_namesz == sizeof note_name && memcmp(note + 1, note_name, sizeof note_name) == 0;
    if (note->n_type == NOTE_TYPE && has_own_name) {
      int32_t distance;
      memcpy(&distance, notes + content, sizeof distance);
      consider(ballot, (void *)(notes + content + distance), library->dlpi_name);
    }
    at = (content + note->n_descsz + mask) & ~mask;
  }
}

static int visit_library(struct dl_phdr_info *library, size_t size, void *ballot) {
  (void)size;
  for (int i = 0; i < library->dlpi_phnum; i++)
    if (library->dlpi_phdr[i].p_type == PT_NOTE)
      read_notes(ballot, library, &library->dlpi_phdr[i]);
  return 0;
}

/* Runs as a callback of dl_iterate_phdr, whose lock is the only one that all copies share. */
static int hold_election(struct dl_phdr_info *library, size_t size, void *data) {
  (void)library, (void)size;
  struct ballot *ballot = data;
  dl_iterate_phdr(visit_library, ballot);
  if (!ballot->winner) /* a linker script has discarded the notes */
    *ballot = (struct ballot){.winner = &this_copy, .library = ""};
  ballot->is_new = !ballot->winner->elected;
  ballot->winner->elected = true;
  return 1;
}

__attribute__((cold, noinline)) const struct entry_table *elect_copy(void) {
  struct ballot ballot = {0};
  dl_iterate_phdr(hold_election, &ballot);
  /* The winner's threads and tables must outlive a dlclose of its library. */
  if (ballot.is_new && ballot.library[0])
    open_library(ballot.library, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  return ballot.winner->entries;
}
