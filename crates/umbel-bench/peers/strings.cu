// Times umbel-cstr on a GPU beside inlined loops that take a byte at a time, and prints Markdown tables.
// In a folder that `umbel cstr` has filled:
//
//   nvcc -arch=native -dc umbel_cstr.ptx && nvcc -arch=native -O3 -rdc=true --extended-lambda -I. strings.cu umbel_cstr.o
#include "umbel_cstr.h"
#include <algorithm>
#include <cstdio>

#define LOOP __device__ __forceinline__
namespace loop {
LOOP size_t strnlen(const char *s, size_t n) { size_t i = 0; while (i < n && s[i]) i++; return i; }
LOOP size_t strlen(const char *s) { size_t i = 0; while (s[i]) i++; return i; }
LOOP int strcmp(const char *a, const char *b) { size_t i = 0; while (a[i] && a[i] == b[i]) i++; return (unsigned char)a[i] - (unsigned char)b[i]; }
LOOP int strncmp(const char *a, const char *b, size_t n) { for (size_t i = 0; i < n; i++) if (a[i] != b[i] || !a[i]) return (unsigned char)a[i] - (unsigned char)b[i]; return 0; }
LOOP int memcmp(const char *a, const char *b, size_t n) { for (size_t i = 0; i < n; i++) if (a[i] != b[i]) return (unsigned char)a[i] - (unsigned char)b[i]; return 0; }
LOOP char *strcpy(char *to, const char *s) { size_t i = 0; while ((to[i] = s[i])) i++; return to; }
LOOP char *strncpy(char *to, const char *s, size_t n) { size_t i = 0; for (; i < n && s[i]; i++) to[i] = s[i]; for (; i < n; i++) to[i] = 0; return to; }
LOOP char *strcat(char *to, const char *s) { strcpy(to + strlen(to), s); return to; }
LOOP char *strncat(char *to, const char *s, size_t n) { char *end = to + strlen(to); size_t i = 0; for (; i < n && s[i]; i++) end[i] = s[i]; end[i] = 0; return to; }
LOOP char *memcpy(char *to, const char *s, size_t n) { for (size_t i = 0; i < n; i++) to[i] = s[i]; return to; }
LOOP char *memmove(char *to, const char *s, size_t n) { if (to < s) return memcpy(to, s, n); while (n--) to[n] = s[n]; return to; }
LOOP char *memset(char *to, int c, size_t n) { for (size_t i = 0; i < n; i++) to[i] = c; return to; }
LOOP const char *memchr(const char *s, int c, size_t n) { for (size_t i = 0; i < n; i++) if (s[i] == char(c)) return s + i; return nullptr; }
LOOP const char *strchr(const char *s, int c) { for (;; s++) { if (*s == char(c)) return s; if (!*s) return nullptr; } }
LOOP const char *strrchr(const char *s, int c) { for (const char *found = nullptr;; s++) { if (*s == char(c)) found = s; if (!*s) return found; } }
LOOP size_t strspn(const char *s, const char *set) { size_t i = 0; while (s[i] && strchr(set, s[i])) i++; return i; }
LOOP size_t strcspn(const char *s, const char *set) { size_t i = 0; while (s[i] && !strchr(set, s[i])) i++; return i; }
LOOP const char *strpbrk(const char *s, const char *set) { s += strcspn(s, set); return *s ? s : nullptr; }
LOOP bool starts(const char *s, const char *needle) { while (*needle && *needle == *s) needle++, s++; return !*needle; }
LOOP const char *strstr(const char *s, const char *needle) { for (;; s++) { if (starts(s, needle)) return s; if (!*s) return nullptr; } }
LOOP const char *strrstr(const char *s, const char *needle) { for (const char *found = nullptr;; s++) { if (starts(s, needle)) found = s; if (!*s) return found; } }
LOOP const char *memmem(const char *s, size_t n, const char *needle, size_t m) { for (size_t i = 0; i + m <= n; i++) if (!memcmp(s + i, needle, m)) return s + i; return nullptr; }
LOOP char *strtok_r(char *s, const char *set, char **rest) { s += strspn(s, set); char *end = s + strcspn(s, set); *rest = end + !!*end; *end = 0; return end == s ? nullptr : s; }
}

constexpr size_t BYTES = 256 << 20;
__device__ char letters[] = "abcdefghijklmnopqrstuvwxyz", signs[] = " ,;\n", needle[] = "needle0";

// The strings lie end to end, so they have every alignment, and their copies have another.
struct Strings { char *a, *b, *to; size_t n, count; };

__global__ void fill(Strings all) {
  for (size_t at = blockIdx.x * blockDim.x + threadIdx.x; at < all.count * (all.n + 1); at += gridDim.x * blockDim.x) {
    size_t mixed = at * 0x9e3779b97f4a7c15;
    all.a[at] = all.b[at] = at % (all.n + 1) == all.n ? 0 : 'a' + ((mixed ^ mixed >> 31) * 0xbf58476d1ce4e5b9 >> 40) % 26;
    all.to[at] = 0;
  }
}

template <class Work> __global__ void each(Strings all, int team, Work work, size_t *sink) {
  size_t index = (blockIdx.x * size_t(blockDim.x) + threadIdx.x) / team, at = index * (all.n + 1);
  if (index < all.count && work(all.a + at, all.b + at, all.to + at, all.n) == 0x123456789) *sink = index;
}

template <class Run> float best_ms(Strings all, Run run) {
  cudaEvent_t start, end;
  cudaEventCreate(&start), cudaEventCreate(&end);
  float best = 1e9, time;
  for (int pass = 0; pass < 4; pass++) {
    fill<<<4096, 256>>>(all);
    cudaEventRecord(start), run(), cudaEventRecord(end);
    if (cudaEventSynchronize(end)) puts(cudaGetErrorString(cudaGetLastError())), exit(1);
    cudaEventElapsedTime(&time, start, end), best = std::min(best, time);
  }
  return best;
}

template <class Work> float timed(Strings all, int team, Work work) {
  return best_ms(all, [=] { each<<<(all.count * team + 255) / 256, 256>>>(all, team, work, (size_t *)(all.to - 9)); });
}

#define TIME(all, team, call) timed(all, team, [] __device__(char *a, char *b, char *to, size_t n) { char *rest; (void)rest; return size_t(call); })
#define GAINS(all, name, padding, arguments) { \
    float base = TIME(all, 1, loop::name arguments); \
    printf(" %.1f | %.1f |", base / TIME(all, 1, umbel_##name arguments), base / TIME(all, 1, umbel_##name##padding arguments)); }
#define ROW(name, padding, arguments) printf("| `" #name "` |"); GAINS(large, name, padding, arguments) GAINS(small, name, padding, arguments) puts("");

int main() {
  char *memory;
  cudaMalloc(&memory, 13 * BYTES);
  auto strings = [&](size_t n, size_t total) { return Strings{memory, memory + 4 * BYTES + 67, memory + 8 * BYTES + 137, n, total / (n + 1)}; };
  Strings large = strings(1024, BYTES), small = strings(16, BYTES), huge = strings(32 << 10, 4 * BYTES);
  puts("| Times a byte loop | 1 KB | 1 KB, padded | 16 bytes | 16 bytes, padded |\n|---|---|---|---|---|");
  ROW(strlen, _padded, (a)) ROW(strnlen, _padded, (a, n)) ROW(strcmp, _padded, (a, b)) ROW(strncmp, _padded, (a, b, n))
  ROW(strcpy, _padded, (to, a)) ROW(strncpy, _padded, (to, a, n)) ROW(strcat, _padded, (to, a)) ROW(strncat, _padded, (to, a, n))
  ROW(strchr, _padded, (a, '!')) ROW(strrchr, _padded, (a, '!')) ROW(strspn, _padded, (a, letters)) ROW(strcspn, _padded, (a, signs))
  ROW(strpbrk, _padded, (a, signs)) ROW(strstr, _padded, (a, needle)) ROW(strrstr, _padded, (a, needle))
  ROW(strtok_r, _padded, (a, signs, &rest)) ROW(memcmp, , (a, b, n)) ROW(memchr, , (a, '!', n)) ROW(memmem, , (a, n, needle, 7))
  ROW(memcpy, , (to, a, n)) ROW(memmove, , (to, a, n)) ROW(memset, , (to, 'x', n))

  double gigabytes = huge.count * huge.n / 1e9;
  double copying = 2e3 * gigabytes / best_ms(huge, [&] { cudaMemcpyAsync(memory + 8 * BYTES, memory, huge.count * huge.n, cudaMemcpyDeviceToDevice); });
  printf("\n| A warp for each 32 KiB | GB/s | Of the %.0f GB/s that cudaMemcpy moves |\n|---|---|---|\n", copying);
  auto row = [&](const char *name, int n_strings, float ms) { double speed = n_strings * 1e3 * gigabytes / ms; printf("| `%s` | %.0f | %.0f%% |\n", name, speed, 100 * speed / copying); };
  row("strlen", 1, TIME(huge, 32, umbel_warp_strlen_within(a, n + 1)));
  row("memchr", 1, TIME(huge, 32, umbel_warp_memchr(a, '!', n)));
  row("memcmp", 2, TIME(huge, 32, umbel_warp_memcmp(a, b, n)));
}
