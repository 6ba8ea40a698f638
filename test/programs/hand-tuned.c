/* Nests that their author has tiled or unrolled, or has written for one instruction. */
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline)) void
#define MIN(a, b) ((a) < (b) ? (a) : (b))

KERNEL tiled_product(int n, const float *a, const float *b, float *c)
{
    for (int ii = 0; ii < n; ii += 32)
        for (int jj = 0; jj < n; jj += 32)
            for (int kk = 0; kk < n; kk += 32)
                for (int i = ii; i < MIN(ii + 32, n); i++)
                    for (int j = jj; j < MIN(jj + 32, n); j++)
                        for (int k = kk; k < MIN(kk + 32, n); k++)
                            c[i * n + j] += a[i * n + k] * b[k * n + j];
}

KERNEL whole_tiles(int n, const float *restrict a, const float *restrict b, float *restrict c)
{
    for (int kk = 0; kk < n; kk += 80)
        for (int jj = 0; jj < n; jj += 80)
            for (int i = 0; i < n; i++)
                for (int j = jj; j < jj + 80; j++)
                    for (int k = kk; k < kk + 80; k++)
                        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

KERNEL two_columns_at_once(int n, const float *a, float *c)
{
    for (int j = 0; j < n; j += 2)
        for (int i = 1; i < n; i++) {
            c[i * n + j] = c[(i - 1) * n + j] * 0.5f + a[i * n + j];
            c[i * n + j + 1] = c[(i - 1) * n + j + 1] * 0.25f + a[i * n + j + 1];
        }
}

KERNEL block_distances(int n, const unsigned char *frame, const unsigned char *block, int *distance)
{
    for (int y = 0; y < n - 16; y++)
        for (int x = 0; x < n - 16; x++) {
            int sum = 0;
            for (int row = 0; row < 16; row++)
                for (int column = 0; column < 16; column++)
                    sum += abs(frame[(y + row) * n + x + column] - block[row * 16 + column]);
            distance[y * n + x] = sum;
        }
}

int main(int argc, char **argv)
{
    int n = 160 * argc;
    float *a = malloc(n * n * sizeof *a), *b = malloc(n * n * sizeof *b), *c = calloc(n * n, sizeof *c);
    for (int i = 0; i < n * n; i++)
        a[i] = 1.0f / (1 + i % 13), b[i] = 0.1f * (i % 7);
    tiled_product(n - 3, a, b, c);
    whole_tiles(n, a, b, c);
    two_columns_at_once(n, a, c);
    for (int i = 0; i < n * n; i++)
        printf("%a\n", c[i]);
}
