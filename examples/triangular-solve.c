/* Solves L X = B for many right-hand sides, one after the other. Each row of X needs all the rows above it. */
#include "checksum.h"

static void solve(int n, int sides, double l[n][n], double x[n][sides])
{
    for (int side = 0; side < sides; side++)
        for (int i = 0; i < n; i++) {
            for (int k = 0; k < i; k++)
                x[i][side] -= l[i][k] * x[k][side];
            x[i][side] /= l[i][i];
        }
}

int main(void)
{
    int n = at_run_time(1000), sides = at_run_time(900);
    double (*l)[n] = random_matrix(n, n);
    void *x = random_matrix(n, sides);
    for (int i = 0; i < n; i++)
        l[i][i] += n;
    solve(n, sides, l, x);
    print_checksum(x, n, sides);
}
