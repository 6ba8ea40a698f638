#include "gram.h"

void gram(int count, int width, const double *samples, double *products)
{
    for (int i = 0; i < width; i++)
        for (int j = 0; j < width; j++) {
            double sum = 0;
            for (int k = 0; k < count; k++)
                sum += samples[k * width + i] * samples[k * width + j];
            products[i * width + j] = sum;
        }
}
