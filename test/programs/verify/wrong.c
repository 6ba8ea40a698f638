/* Nests that come out wrong under -polly-ignore-aliasing or test/plugins/miscompiles.ts. The argument picks one. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#define KERNEL __attribute__((noinline))

KERNEL void shift(int n, double to[][8], double from[][8]) {
  for (int j = 0; j < n; j++) // nest: shift
    for (int i = 0; i < n; i++)
      to[i][j] = from[i][j] + 1; // store: shift
}

KERNEL void through_rows(int n, int **rows) {
  for (int i = 0; i < n; i++) // nest: through_rows
    for (int j = 0; j < n; j++)
      rows[i][j] += rows[i][j] & 7; // store: through_rows
}

KERNEL double total(int n, double cells[][8]) {
  double sum = 0;
  for (int i = 0; i < n; i++) // nest: total
    for (int j = 0; j < n; j++)
      sum += cells[i][j];
  return sum;
}

KERNEL void halves(int n, double cells[][8]) {
  for (int i = 0; i < n; i++) // nest: halves
    for (int j = 0; j < n; j++)
      cells[i][j] *= 0.5;
}

KERNEL void roots(int n, double cells[][8]) {
  for (int i = 0; i < n; i++) // nest: roots
    for (int j = 0; j < n; j++)
      cells[i][j] = sqrt(-1 - cells[i][j]);
}

KERNEL void relaxed(int n, double cells[][8]) {
#pragma clang fp reassociate(on)
  for (int i = 0; i < n; i++) // nest: relaxed
    for (int j = 0; j < n; j++)
      cells[i][j] += 3;
}

static double cells[9][8];
static int integers[8][8], *rows[8];

__attribute__((optnone)) int main(int count, char **arguments) {
  for (int i = 0; i < 8; i++) {
    rows[i] = integers[7 - i];
    for (int j = 0; j < 8; j++) integers[i][j] = 96, cells[i][j] = 10 * i + j;
  }
  rows[2][3] = 99;
  const char *name = arguments[count - 1];
  if (!strcmp(name, "apart")) shift(3, cells + 4, cells);
  if (!strcmp(name, "shift")) shift(3, (double (*)[8])&cells[1][0], (double (*)[8])&cells[0][1]);
  if (!strcmp(name, "through_rows")) through_rows(5, rows);
  if (!strcmp(name, "total")) printf("%f\n", total(2, cells));
  if (!strcmp(name, "halves")) halves(5, cells);
  if (!strcmp(name, "roots")) roots(5, cells);
  if (!strcmp(name, "relaxed")) relaxed(5, cells), relaxed(5, cells);
  puts("finished");
  return 0;
}
