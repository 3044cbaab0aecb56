// C's string functions for CUDA device code. Link with umbel_cstr.ptx:
//
//   nvcc -arch=native -dc umbel_cstr.ptx
//   nvcc -arch=native -rdc=true example.cu umbel_cstr.o
//
// They follow the C standard, and write nothing outside their destination. Substring search is linear
// in the worst case. strrstr finds the last match, which for an empty needle is at the terminator.
#pragma once

#include <stddef.h>

extern "C" {

// One thread a string. These read only the string, or the n bytes given. memchr may read all n.
__device__ int umbel_memcmp(const void *a, const void *b, size_t n);
__device__ void *umbel_memchr(const void *s, int c, size_t n);
__device__ void *umbel_memmem(const void *s, size_t n, const void *needle, size_t needle_len);
__device__ void *umbel_memcpy(void *to, const void *from, size_t n);
__device__ void *umbel_memmove(void *to, const void *from, size_t n);
__device__ void *umbel_memset(void *to, int c, size_t n);
__device__ size_t umbel_strlen(const char *s);
__device__ size_t umbel_strnlen(const char *s, size_t n);
__device__ int umbel_strcmp(const char *a, const char *b);
__device__ int umbel_strncmp(const char *a, const char *b, size_t n);
__device__ char *umbel_strcpy(char *to, const char *from);
__device__ char *umbel_strncpy(char *to, const char *from, size_t n);
__device__ char *umbel_strcat(char *to, const char *from);
__device__ char *umbel_strncat(char *to, const char *from, size_t n);
__device__ char *umbel_strchr(const char *s, int c);
__device__ char *umbel_strrchr(const char *s, int c);
__device__ char *umbel_strpbrk(const char *s, const char *set);
__device__ size_t umbel_strspn(const char *s, const char *set);
__device__ size_t umbel_strcspn(const char *s, const char *set);
__device__ char *umbel_strstr(const char *s, const char *needle);
__device__ char *umbel_strrstr(const char *s, const char *needle);
__device__ char *umbel_strtok_r(char *s, const char *delimiters, char **rest);

// Faster, for strings in buffers that start and end on multiples of 16 bytes: these may read the whole
// of each aligned 16 bytes that a string touches. Sets and needles need no padding.
__device__ size_t umbel_strlen_padded(const char *s);
__device__ size_t umbel_strnlen_padded(const char *s, size_t n);
__device__ int umbel_strcmp_padded(const char *a, const char *b);
__device__ int umbel_strncmp_padded(const char *a, const char *b, size_t n);
__device__ char *umbel_strcpy_padded(char *to, const char *from);
__device__ char *umbel_strncpy_padded(char *to, const char *from, size_t n);
__device__ char *umbel_strcat_padded(char *to, const char *from);
__device__ char *umbel_strncat_padded(char *to, const char *from, size_t n);
__device__ char *umbel_strchr_padded(const char *s, int c);
__device__ char *umbel_strrchr_padded(const char *s, int c);
__device__ char *umbel_strpbrk_padded(const char *s, const char *set);
__device__ size_t umbel_strspn_padded(const char *s, const char *set);
__device__ size_t umbel_strcspn_padded(const char *s, const char *set);
__device__ char *umbel_strstr_padded(const char *s, const char *needle);
__device__ char *umbel_strrstr_padded(const char *s, const char *needle);
__device__ char *umbel_strtok_r_padded(char *s, const char *delimiters, char **rest);

// For long strings. All 32 threads of a warp call these together, with the same arguments, and all get
// the result. A warp reads ahead of the terminator, but only within the size that follows each string:
// the bytes of its buffer from there on. For strtok_r with a null string, that counts from *rest.
__device__ int umbel_warp_memcmp(const void *a, const void *b, size_t n);
__device__ void *umbel_warp_memchr(const void *s, int c, size_t n);
__device__ void *umbel_warp_memmem(const void *s, size_t n, const void *needle, size_t needle_len);
__device__ void *umbel_warp_memcpy(void *to, const void *from, size_t n);
__device__ void *umbel_warp_memmove(void *to, const void *from, size_t n);
__device__ void *umbel_warp_memset(void *to, int c, size_t n);
__device__ size_t umbel_warp_strlen_within(const char *s, size_t s_size);
__device__ size_t umbel_warp_strnlen_within(const char *s, size_t s_size, size_t n);
__device__ int umbel_warp_strcmp_within(const char *a, size_t a_size, const char *b, size_t b_size);
__device__ int umbel_warp_strncmp_within(const char *a, size_t a_size, const char *b, size_t b_size, size_t n);
__device__ char *umbel_warp_strcpy_within(char *to, const char *from, size_t from_size);
__device__ char *umbel_warp_strncpy_within(char *to, const char *from, size_t from_size, size_t n);
__device__ char *umbel_warp_strcat_within(char *to, size_t to_size, const char *from, size_t from_size);
__device__ char *umbel_warp_strncat_within(char *to, size_t to_size, const char *from, size_t from_size, size_t n);
__device__ char *umbel_warp_strchr_within(const char *s, size_t s_size, int c);
__device__ char *umbel_warp_strrchr_within(const char *s, size_t s_size, int c);
__device__ char *umbel_warp_strpbrk_within(const char *s, size_t s_size, const char *set);
__device__ size_t umbel_warp_strspn_within(const char *s, size_t s_size, const char *set);
__device__ size_t umbel_warp_strcspn_within(const char *s, size_t s_size, const char *set);
__device__ char *umbel_warp_strstr_within(const char *s, size_t s_size, const char *needle);
__device__ char *umbel_warp_strrstr_within(const char *s, size_t s_size, const char *needle);
__device__ char *umbel_warp_strtok_r_within(char *s, size_t s_size, const char *delimiters, char **rest);

}
