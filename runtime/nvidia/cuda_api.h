/* NVIDIA's driver API, declared here so that building needs no CUDA, and opened at run time. */
#ifndef ACCGO_CUDA_API_H
#define ACCGO_CUDA_API_H

#include "../core/error.h"
#include "cuda_copy.h"

typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef unsigned CUresult, CUdevice_attribute, CUlimit, CUpointer_attribute, CUjit_option, CUjitInputType,
    CUfunction_attribute;
typedef struct CUctx_st *CUcontext;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUlinkState_st *CUlinkState;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct cuda_copy CUDA_MEMCPY3D;
typedef void (*CUhostFn)(void *);

/* NOLINTBEGIN(bugprone-macro-parentheses) */
enum {
#define FUNCTION(name, symbol, parameters)
#define CONSTANT(name, value) name = value,
#include "cuda_api.def"
};

struct cuda_functions {
#define FUNCTION(name, symbol, parameters) CUresult(*name) parameters;
#define CONSTANT(name, value)
#include "cuda_api.def"
};
/* NOLINTEND(bugprone-macro-parentheses) */

extern struct cuda_functions cuda;

/* Opens the driver and fills in its functions, or says why it cannot. */
bool cuda_load(struct message *problem);

/* Adds "CALL failed with NAME: MEANING". */
void cuda_describe(struct message *message, const char *call, CUresult result);

static inline CUdeviceptr cuda_address(const void *memory) { return (uintptr_t)memory; }

#endif
