/* The descriptor of a Fortran array, as flang lays out a CFI_cdesc_t. */
#ifndef ACCGO_DESCRIPTOR_H
#define ACCGO_DESCRIPTOR_H

#include <stddef.h>
#include <stdint.h>

struct descriptor {
  void *address;
  size_t element_size;
  int32_t version;
  uint8_t rank, type, attribute, extra;
  struct descriptor_dimension {
    int64_t lower, extent, stride; /* the stride is in bytes */
  } dimensions[];
};

/* A flag in extra: the address of a type's description follows the dimensions. */
enum { DESCRIPTOR_HAS_TYPE = 0x1 };

#endif
