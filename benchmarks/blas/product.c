/* C += A B in plain loops, for C of m x n. */
#include "layout.h"

void NEST(int m, int n, int depth, const REAL *a, const REAL *b, REAL *c)
{
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < depth; k++)
                c[i * n + j] += a[A_INDEX(i, k, m, depth)] * b[B_INDEX(k, j, depth, n)];
}
