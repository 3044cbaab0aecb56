// Every form on the GPU against the host's libc. With the argument `exact`, each string has an
// allocation of just its size and the padded forms are left out, for compute-sanitizer.
//
//   nvcc -arch=native -dc cuda/umbel_cstr.ptx && nvcc -arch=native -rdc=true -Icuda tests/against_libc.cu umbel_cstr.o
#include "umbel_cstr.h"
#include <cstdio>
#include <cstring>
#include <random>
#include <string>
#include <vector>

constexpr int N_FUNCTIONS = 22, ROOM = 4096;
enum Form { LIBC, EXACT, PADDED, WARP };

struct Case {
  char *a, *b, *to;
  size_t a_size, b_size, n;
  int c, shift;
};

char *strrstr(char *text, const char *needle) {
  for (long at = strlen(text); at >= 0; at--)
    if (!strncmp(text + at, needle, strlen(needle))) return text + at;
  return nullptr;
}

#ifdef __CUDA_ARCH__
#define STRING(name, arguments, sized) \
  (form == EXACT ? umbel_##name arguments : form == PADDED ? umbel_##name##_padded arguments : umbel_warp_##name##_within sized)
#define MEMORY(name, ...) (form == WARP ? umbel_warp_##name(__VA_ARGS__) : umbel_##name(__VA_ARGS__))
#else
#define STRING(name, arguments, sized) name arguments
#define MEMORY(name, ...) name(__VA_ARGS__)
#endif

__host__ __device__ long call(int function, Form form, Case it) {
  auto [a, b, to, size, b_size, n, c, shift] = it;
  auto in = [](const void *found, const char *start) { return found ? (const char *)found - start : -1l; };
  auto sign = [](int order) { return long(order > 0) - (order < 0); };
  size_t room = ROOM - 64;
  char *rest, *set = b + (b_size > 1 ? b_size - 2 : 0);
  switch (function) {
  case 0: return STRING(strlen, (a), (a, size));
  case 1: return STRING(strnlen, (a, n), (a, size, n));
  case 2: return sign(STRING(strcmp, (a, b), (a, size, b, b_size)));
  case 3: return sign(STRING(strncmp, (a, b, n), (a, size, b, b_size, n)));
  case 4: return in(STRING(strchr, (a, c), (a, size, c)), a);
  case 5: return in(STRING(strrchr, (a, c), (a, size, c)), a);
  case 6: return in(STRING(strpbrk, (a, set), (a, size, set)), a);
  case 7: return STRING(strspn, (a, b), (a, size, b));
  case 8: return STRING(strcspn, (a, set), (a, size, set));
  case 9: return in(STRING(strstr, (a, b), (a, size, b)), a);
  case 10: return in(STRING(strrstr, (a, b), (a, size, b)), a);
  case 11: return sign(MEMORY(memcmp, a, b, size < b_size ? size : b_size));
  case 12: return in(MEMORY(memchr, a, c, size), a);
  case 13: return in(MEMORY(memmem, a, size, b, b_size - 1), a);
  case 14: return in(MEMORY(memset, to, c, n), to);
  case 15: return in(STRING(strncpy, (to, a, n), (to, a, size, n)), to);
  case 16: return in(MEMORY(memcpy, to, a, size), to);
  case 17: return in(MEMORY(memmove, to, to + shift, n), to);
  case 18: return in(STRING(strcpy, (to, b), (to, b, b_size)), to);
  case 19: return in(STRING(strncat, (to, a, n), (to, room, a, size, n)), to);
  case 20: return in(STRING(strcat, (to, a), (to, room, a, size)), to);
  default: STRING(strtok_r, (to, set, &rest), (to, room, set, &rest)); return in(STRING(strtok_r, (nullptr, set, &rest), (nullptr, room, set, &rest)), to);
  }
}

__global__ void call_all(int function, Form form, const Case *cases, long *results, int n_cases) {
  int index = (blockIdx.x * blockDim.x + threadIdx.x) / (form == WARP ? 32 : 1);
  if (index < n_cases) results[index] = call(function, form, cases[index]);
}

template <class T> T *shared(size_t count) {
  T *items;
  if (cudaMallocManaged(&items, count * sizeof(T))) exit(2);
  return items;
}

int main(int argc, char **) {
  const bool is_exact = argc > 1;
  const int n_cases = is_exact ? 200 : 10000;
  std::mt19937 rng(1);
  auto cases = shared<Case>(n_cases);
  auto results = shared<long>(n_cases);
  char *pool = shared<char>(size_t(n_cases) * ROOM), *targets = shared<char>(size_t(n_cases) * ROOM);
  auto place = [&](const std::string &text) {
    size_t gap = is_exact && rng() % 2 ? 0 : rng() % 16, size = gap + text.size() + 1;
    char *start = is_exact ? shared<char>(size) : (pool += (size + 15) / 16 * 16) - (size + 15) / 16 * 16;
    return strcpy(start + gap, text.c_str());
  };
  for (int index = 0; index < n_cases; index++) {
    char letters[] = {char(1 + rng() % 255), char(1 + rng() % 255), char(1 + rng() % 255)};
    auto make = [&](size_t max_len) {
      std::string text(rng() % (max_len + 1), letters[0]);
      int odds = rng() % 2 ? 3 : 200;
      for (char &letter : text) letter = rng() % odds ? letter : letters[rng() % 3];
      return text;
    };
    std::string a = make(rng() % 3 ? 40 : 1200), b = rng() % 3 ? make(rng() % 2 ? 3 : 40) : a.substr(0, rng() % (a.size() + 1)) + make(1);
    int c = a[rng() % (a.size() + 1)] + (rng() % 8 == 0) + 256 * int(rng() % 3);
    cases[index] = {place(a), place(b), targets + size_t(index) * ROOM + 32 + rng() % 16, a.size() + 1, b.size() + 1,
                    rng() % (a.size() + 20), c, int(rng() % 40) - 20};
  }
  int n_wrong = 0;
  for (Form form : {EXACT, PADDED, WARP}) {
    std::vector<char> expected(targets, targets + size_t(n_cases) * ROOM);
    for (int function = 0; function < N_FUNCTIONS && !(is_exact && form == PADDED); function++) {
      call_all<<<n_cases, 32>>>(function, form, cases, results, n_cases);
      if (cudaDeviceSynchronize()) return puts(cudaGetErrorString(cudaGetLastError())), 2;
      bool is_right = true;
      for (int index = 0; index < n_cases; index++) {
        Case own = cases[index];
        own.to = expected.data() + (own.to - targets);
        is_right &= call(function, LIBC, own) == results[index];
      }
      is_right &= function < 14 || !memcmp(expected.data(), targets, expected.size());
      if (!is_right) n_wrong++, printf("function %d of form %d is wrong\n", function, form);
    }
  }
  printf("%d cases, %d wrong functions\n", n_cases, n_wrong);
  return n_wrong != 0;
}
