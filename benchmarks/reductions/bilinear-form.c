/* x' A y, summed down the columns. The pragma allows any order, and the data are whole, so that all give one result. */
#include "../benchmark.h"

KERNEL double bilinear_form(int rows, int columns, double a[rows][columns], const double *x, const double *y)
{
#pragma clang fp reassociate(on)
    double sum = 0;
    for (int j = 0; j < columns; j++)
        for (int i = 0; i < rows; i++)
            sum += x[i] * a[i][j] * y[j];
    return sum;
}

int main(void)
{
    int rows = at_run_time(3500), columns = at_run_time(3000);
    void *a = random_whole_doubles(rows * columns), *x = random_whole_doubles(rows), *y = random_whole_doubles(columns);
    double sum;
    TIMED(sum = bilinear_form(rows, columns, a, x, y));
    WORK(double, .points = 1.0 * rows * columns, .multiply_adds = 1, .multiplies = 1, .read = 1.0 * rows * columns);
    print_hash(&sum, sizeof sum, 1);
}
