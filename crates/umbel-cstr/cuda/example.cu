// Splits one line a thread into words, and then measures the first with a warp.
#include "umbel_cstr.h"
#include <cstdio>

__device__ char lines[2][32] = {"alpha beta,gamma", "one,two"};

__global__ void split() {
  char *rest;
  for (char *word = umbel_strtok_r(lines[threadIdx.x], " ,", &rest); word; word = umbel_strtok_r(nullptr, " ,", &rest))
    printf("line %d: %s has %d bytes\n", threadIdx.x, word, int(umbel_strlen(word)));
}

__global__ void measure() {
  size_t length = umbel_warp_strlen_within(lines[0], sizeof lines[0]);
  if (threadIdx.x == 0) printf("the first word has %d bytes\n", int(length));
}

int main() {
  split<<<1, 2>>>();
  measure<<<1, 32>>>();
  return cudaDeviceSynchronize() != cudaSuccess;
}
