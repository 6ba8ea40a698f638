/* Sets products[i][j] to the dot product of columns i and j of samples, which has `count` rows of `width` cells. */
void gram(int count, int width, const double *samples, double *products);
