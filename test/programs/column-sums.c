/* A small program with one nest that walks its arrays by columns. It is valid C and C++. */
#include <stdio.h>

enum { ROWS = 70, COLUMNS = 90 };
static double table[ROWS][COLUMNS];
static volatile int rows = 67, columns = 83;

__attribute__((noinline)) void sum_columns(int n, int m, double a[][COLUMNS])
{
    for (int j = 0; j < m; j++)
        for (int i = 1; i < n; i++)
            a[i][j] += 0.3 * a[i - 1][j];
}

__attribute__((optnone, noinline)) int main(void)
{
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            table[i][j] = 1.0 / (1 + i + 3 * j);
    sum_columns(rows, columns, table);
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            printf("%a\n", table[i][j]);
    return 0;
}
