// Only detection can tell that these nests have no model.
#include <stdio.h>

__attribute__((noinline)) void scatter(int rows, int columns, int isRare, unsigned *cells) {
  for (int i = 0; i < rows; i++) // hot
    for (int j = 0; j < columns; j++) cells[(i ^ j) & 255] += j;
  if (!isRare) return;
  puts("rare");
  for (int i = 0; i < rows; i++) // cold
    for (int j = 0; j < columns; j++) cells[(i | j) & 255] += i;
}

int main(int words, char **word) {
  static unsigned cells[256];
  volatile int side = 15000;
  scatter(side, side, words > 1, cells);
  printf("%u\n", cells[7]);
}
