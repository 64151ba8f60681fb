/* Under -gpu=managed every file starts with this, so that its heap is one that the device can use.
 */
#if !defined ACCGO_MANAGED_H && !defined __ASSEMBLER__
#define ACCGO_MANAGED_H

#pragma redefine_extname malloc accgo1_managed_malloc
#pragma redefine_extname calloc accgo1_managed_calloc
#pragma redefine_extname realloc accgo1_managed_realloc
#pragma redefine_extname reallocarray accgo1_managed_reallocarray
#pragma redefine_extname aligned_alloc accgo1_managed_aligned_alloc
#pragma redefine_extname posix_memalign accgo1_managed_posix_memalign
#pragma redefine_extname memalign accgo1_managed_memalign
#pragma redefine_extname valloc accgo1_managed_valloc
#pragma redefine_extname pvalloc accgo1_managed_pvalloc
#pragma redefine_extname malloc_usable_size accgo1_managed_malloc_usable_size
#pragma redefine_extname free accgo1_managed_free

#pragma redefine_extname strdup accgo1_managed_strdup
#pragma redefine_extname strndup accgo1_managed_strndup
#pragma redefine_extname wcsdup accgo1_managed_wcsdup
#pragma redefine_extname getline accgo1_managed_getline
#pragma redefine_extname getdelim accgo1_managed_getdelim
#pragma redefine_extname asprintf accgo1_managed_asprintf
#pragma redefine_extname vasprintf accgo1_managed_vasprintf
#pragma redefine_extname open_memstream accgo1_managed_open_memstream
#pragma redefine_extname realpath accgo1_managed_realpath
#pragma redefine_extname canonicalize_file_name accgo1_managed_canonicalize_file_name
#pragma redefine_extname getcwd accgo1_managed_getcwd
#pragma redefine_extname get_current_dir_name accgo1_managed_get_current_dir_name
#pragma redefine_extname scandir accgo1_managed_scandir
#pragma redefine_extname scandirat accgo1_managed_scandirat

/* What glibc's headers turn some of those into. */
#pragma redefine_extname __getdelim accgo1_managed_getdelim_inline
#pragma redefine_extname __asprintf_chk accgo1_managed_asprintf_chk
#pragma redefine_extname __vasprintf_chk accgo1_managed_vasprintf_chk
#pragma redefine_extname __getcwd_chk accgo1_managed_getcwd_chk
#pragma redefine_extname __realpath_chk accgo1_managed_realpath_chk

/* glibc's headers give these functions assembler names, to which the pragma does not apply. */
#define ACCGO_REDIRECT(from, to) __asm__(".set " #from ", accgo1_managed_" #to);
ACCGO_REDIRECT(realpath, realpath)
ACCGO_REDIRECT(getcwd, getcwd)
ACCGO_REDIRECT(scandir64, scandir64)
ACCGO_REDIRECT(scandirat64, scandirat64)
ACCGO_REDIRECT(__isoc99_scanf, scanf)
ACCGO_REDIRECT(__isoc99_fscanf, fscanf)
ACCGO_REDIRECT(__isoc99_sscanf, sscanf)
ACCGO_REDIRECT(__isoc99_vscanf, vscanf)
ACCGO_REDIRECT(__isoc99_vfscanf, vfscanf)
ACCGO_REDIRECT(__isoc99_vsscanf, vsscanf)
ACCGO_REDIRECT(__isoc23_scanf, scanf)
ACCGO_REDIRECT(__isoc23_fscanf, fscanf)
ACCGO_REDIRECT(__isoc23_sscanf, sscanf)
ACCGO_REDIRECT(__isoc23_vscanf, vscanf)
ACCGO_REDIRECT(__isoc23_vfscanf, vfscanf)
ACCGO_REDIRECT(__isoc23_vsscanf, vsscanf)
#undef ACCGO_REDIRECT

#endif
