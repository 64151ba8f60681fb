/* Host memory in which a GPU's kernels leave what the driver cannot pass on: text for stderr, and why they have
 * stopped. The host can still read it after a trap, which makes the GPU's own memory unreachable. This is shared by the
 * runtime and the library of kernels, and is not for programs. Compiled objects depend on its layout. */
#ifndef ACCGO_MAILBOX_H
#define ACCGO_MAILBOX_H

#include <stdint.h>

/* The ring holds a message for each call. That is a byte which becomes 1 once the rest is there, and then pieces. A
 * piece is a format with at most one conversion, a null, and items, each of which starts with one of these bytes. */
enum accgo_item_kind {
  ACCGO_ITEM_STAR = 1, /* 8 bytes for a width or a precision; another item follows */
  ACCGO_ITEM_INT,      /* 8 bytes */
  ACCGO_ITEM_LONG,     /* 8 bytes */
  ACCGO_ITEM_DOUBLE,   /* 8 bytes */
  ACCGO_ITEM_STRING,   /* characters and a null */
  ACCGO_ITEM_END,      /* the piece has no conversion, and is the last */
};

enum accgo_ending { ACCGO_ENDING_NONE, ACCGO_ENDING_EXIT, ACCGO_ENDING_ERROR };

struct accgo_mailbox {
  /* Bytes that threads have claimed, that they have filled, and that the host has read and set to zero again. */
  uint64_t claimed, filled, read;
  /* An accgo_ending, which is stored last, with the status of an exit or the line of an error. */
  int64_t ending, number;
  char file[1024], error[1024];
  unsigned char ring[1 << 20];
};

#endif
