/* A matrix in compressed rows times many vectors, one vector after the other. */
#include "../benchmark.h"

KERNEL void multiply(int rows, int vectors, const int *first, const int *column, const double *value, const double *x,
                     double *y)
{
    for (int v = 0; v < vectors; v++)
        for (int r = 0; r < rows; r++) {
            double sum = 0;
            for (int k = first[r]; k < first[r + 1]; k++)
                sum += value[k] * x[column[k] * vectors + v];
            y[r * vectors + v] = sum;
        }
}

SUPPORT void fill_band(int rows, int *first, int *column)
{
    first[0] = 0;
    for (int r = 0; r < rows; r++) {
        first[r + 1] = first[r] + (int)(40 * next_random());
        for (int k = first[r]; k < first[r + 1]; k++)
            column[k] = (r + (int)(300 * next_random())) % rows;
    }
}

int main(void)
{
    int rows = at_run_time(40000), vectors = at_run_time(64);
    int *first = random_ints(rows + 1), *column = random_ints(40 * rows);
    fill_band(rows, first, column);
    double *value = random_doubles(first[rows]), *x = random_doubles(rows * vectors), *y = random_doubles(rows * vectors);
    TIMED(multiply(rows, vectors, first, column, value, x, y));
    WORK(double, .points = 1.0 * first[rows] * vectors, .multiply_adds = 1, .read = 1.5 * first[rows] + rows * vectors,
         .written = 1.0 * rows * vectors);
    print_hash(y, sizeof *y, rows * vectors);
}
