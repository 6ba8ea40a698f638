/* Sweeps of rotations of adjacent columns, on row pointers, as an eigenvalue iteration applies them. */
#include "../benchmark.h"

KERNEL void rotate(int n, const double *cosine, const double *sine, double **basis)
{
    for (int k = 0; k < n - 1; k++)
        for (int r = 0; r < n; r++) {
            double left = basis[r][k], right = basis[r][k + 1];
            basis[r][k] = cosine[k] * left + sine[k] * right;
            basis[r][k + 1] = cosine[k] * right - sine[k] * left;
        }
}

SUPPORT void run(int sweeps, int n, double *cosine, double *sine, double *cells)
{
    double *basis[n];
    for (int i = 0; i < n; i++)
        basis[i] = cells + i * n, cosine[i] = sqrt(1 - sine[i] * sine[i]);
    for (int sweep = 0; sweep < sweeps; sweep++)
        rotate(n, cosine, sine, basis);
}

int main(void)
{
    int sweeps = at_run_time(200), n = at_run_time(700);
    double *cosine = random_doubles(n), *sine = random_doubles(n), *cells = random_doubles(n * n);
    TIMED(run(sweeps, n, cosine, sine, cells));
    WORK(double, .points = 1.0 * sweeps * n * (n - 1), .multiply_adds = 2, .multiplies = 2, .read = 1.0 * n * n,
         .written = 1.0 * n * n, .passes = sweeps);
    print_hash(cells, sizeof *cells, n * n);
}
