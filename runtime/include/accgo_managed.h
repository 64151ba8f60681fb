/* Under -gpu=managed every file starts with this, so that its heap is one that the device can use.
 */
#if !defined ACCGO_MANAGED_H && !defined __ASSEMBLER__
#define ACCGO_MANAGED_H

#pragma redefine_extname malloc accgo1_managed_malloc
#pragma redefine_extname calloc accgo1_managed_calloc
#pragma redefine_extname realloc accgo1_managed_realloc
#pragma redefine_extname aligned_alloc accgo1_managed_aligned_alloc
#pragma redefine_extname posix_memalign accgo1_managed_posix_memalign
#pragma redefine_extname free accgo1_managed_free

#endif
