#include "../checksum.h"
#include "gram.h"

int main(void)
{
    int count = at_run_time(500), width = at_run_time(400);
    double *samples = random_matrix(count, width), *products = random_matrix(width, width);
    gram(count, width, samples, products);
    print_checksum(products, width, width);
}
