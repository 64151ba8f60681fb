/* Reads what kernels leave for the host: text for stderr, and why they have ended the program. */
#include "nvidia.h"

#include "../include/accgo_mailbox.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each GPU has its own, since its atomics are not atomic for another. */
static _Atomic(struct accgo_mailbox *) mailboxes[MAX_DEVICES];

/* One thread reads at a time. No other lock of the runtime is taken under this. */
static pthread_mutex_t mailbox_lock = PTHREAD_MUTEX_INITIALIZER;

/* The memory is the process's and not the driver's, so it is still there after the driver has shut down. The caller
 * holds the lock of the GPU's code. */
void *nvidia_mailbox(const struct action *action) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE), size = (sizeof(struct accgo_mailbox) + page - 1) / page * page;
  struct accgo_mailbox *mailbox = mailboxes[action->device->number];
  if (!mailbox) {
    mailbox = memset(allocate_aligned(size, page), 0, size);
    mailboxes[action->device->number] = mailbox;
  }
  /* It is not registered at first, nor after the context has been reset. */
  CUdeviceptr address = 0;
  if (cuda.cuMemHostGetDevicePointer(&address, mailbox, 0) != CUDA_SUCCESS) {
    CUDA_CALL(action, cuMemHostRegister, mailbox, size, CU_MEMHOSTREGISTER_DEVICEMAP);
    CUDA_CALL(action, cuMemHostGetDevicePointer, &address, mailbox, 0);
  }
  return (void *)(uintptr_t)address;
}

/* A place in the ring. What is read is set to zero. */
struct mail_reader {
  unsigned char *ring;
  uint64_t at;
};

enum { MAIL_RING_BYTES = sizeof((struct accgo_mailbox *)NULL)->ring };

static unsigned char read_mail_byte(struct mail_reader *reader) {
  unsigned char *place = &reader->ring[reader->at++ % MAIL_RING_BYTES], byte = *place;
  *place = 0;
  return byte;
}

static uint64_t read_mail_number(struct mail_reader *reader) {
  uint64_t number = 0;
  for (int shift = 0; shift < 64; shift += 8)
    number |= (uint64_t)read_mail_byte(reader) << shift;
  return number;
}

/* Returns a string for the caller to free, or null if there is no memory. */
static char *read_mail_text(struct mail_reader *reader) {
  size_t size = 1;
  while (reader->ring[(reader->at + size - 1) % MAIL_RING_BYTES])
    size++;
  char *text = malloc(size);
  for (size_t i = 0; i < size; i++) {
    char character = (char)read_mail_byte(reader);
    if (text)
      text[i] = character;
  }
  return text;
}

/* A piece of a message, as accgo_mailbox.h describes it. */
struct mail_piece {
  char *format, *text;
  int stars[2], star_count;
  enum accgo_item_kind kind;
  union {
    uint64_t bits;
    double real;
  };
};

static struct mail_piece read_mail_piece(struct mail_reader *reader) {
  struct mail_piece piece = {.format = read_mail_text(reader), .kind = ACCGO_ITEM_END};
  for (piece.kind = read_mail_byte(reader); piece.kind == ACCGO_ITEM_STAR; piece.kind = read_mail_byte(reader)) {
    int number = (int)read_mail_number(reader);
    if (piece.star_count < (int)COUNT_OF(piece.stars))
      piece.stars[piece.star_count++] = number;
  }
  if (piece.kind == ACCGO_ITEM_STRING)
    piece.text = read_mail_text(reader);
  else if (piece.kind != ACCGO_ITEM_END)
    piece.bits = read_mail_number(reader);
  return piece;
}

#define PRINT_PIECE(piece, value)                                                                                      \
  ((piece)->star_count == 0   ? fprintf(stderr, (piece)->format, value)                                                \
   : (piece)->star_count == 1 ? fprintf(stderr, (piece)->format, (piece)->stars[0], value)                             \
                              : fprintf(stderr, (piece)->format, (piece)->stars[0], (piece)->stars[1], value))

static void print_mail_piece(const struct mail_piece *piece) {
  if (piece->kind == ACCGO_ITEM_STRING)
    PRINT_PIECE(piece, piece->text ? piece->text : "");
  else if (piece->kind == ACCGO_ITEM_DOUBLE)
    PRINT_PIECE(piece, piece->real);
  else if (piece->kind == ACCGO_ITEM_LONG)
    PRINT_PIECE(piece, piece->bits);
  else
    PRINT_PIECE(piece, (int)piece->bits);
}

static bool has_mail(const struct accgo_mailbox *mailbox) {
  uint64_t read = __atomic_load_n(&mailbox->read, __ATOMIC_ACQUIRE);
  return __atomic_load_n(&mailbox->ring[read % MAIL_RING_BYTES], __ATOMIC_ACQUIRE);
}

static void print_mail(struct accgo_mailbox *mailbox) {
  while (has_mail(mailbox)) {
    struct mail_reader reader = {mailbox->ring, mailbox->read};
    read_mail_byte(&reader);
    flockfile(stderr);
    struct mail_piece piece;
    do {
      piece = read_mail_piece(&reader);
      if (piece.format)
        print_mail_piece(&piece);
      free(piece.format);
      free(piece.text);
    } while (piece.kind != ACCGO_ITEM_END);
    funlockfile(stderr);
    __atomic_store_n(&mailbox->read, reader.at, __ATOMIC_RELEASE);
  }
}

void nvidia_read_mailbox(const struct device *device, bool has_failed) {
  struct accgo_mailbox *mailbox = mailboxes[device->number];
  if (!mailbox)
    return;
  pthread_mutex_lock(&mailbox_lock);
  print_mail(mailbox);
  pthread_mutex_unlock(&mailbox_lock);
  /* The driver has written out the kernel's stdout by the time that it reports the trap. */
  int64_t ending = has_failed ? __atomic_load_n(&mailbox->ending, __ATOMIC_ACQUIRE) : ACCGO_ENDING_NONE;
  if (ending == ACCGO_ENDING_ERROR) {
    struct accgo_site site = {.file = mailbox->file, .function = "", .name = "", .line = mailbox->number};
    fail(&site, acc_error_execution, "%s", mailbox->error);
  }
  if (ending == ACCGO_ENDING_EXIT) {
    /* Exit handlers would find the GPU dead, and the runtime's locks held. */
    fflush(NULL);
    _exit((int)mailbox->number);
  }
}
