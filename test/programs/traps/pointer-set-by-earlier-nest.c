// The second nest follows a pointer that the first one sets under another name. Before that it is null.
#include <stdio.h>
#include <stdlib.h>

struct vector {
  int length;
  double *cells;
};

__attribute__((noinline)) void add(int n, struct vector **slots, struct vector **view, struct vector *from, double *to) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) slots[i * n + j] = from;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) to[i * n + j] += view[0]->cells[i * n + j];
}

static void fill(double *cells, int count) {
  for (int i = 0; i < count; i++) cells[i] = i % 17;
}

int main(int argc, char **argv) {
  int n = 199 + argc;
  struct vector from = {n * n, malloc(n * n * sizeof(double))}, **slots = calloc(n * n, sizeof *slots);
  double *to = calloc(n * n, sizeof *to);
  fill(from.cells, from.length);
  add(n, slots, slots, &from, to);
  printf("%g %g\n", to[5], to[n * n - 1]);
}
