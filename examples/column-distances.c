/* The squared distance between every two columns of a table: a triangular nest. */
#include "checksum.h"

static void column_distances(int rows, int columns, double table[rows][columns], double distance[columns][columns])
{
    for (int a = 0; a < columns; a++)
        for (int b = 0; b <= a; b++) {
            distance[a][b] = 0;
            for (int row = 0; row < rows; row++) {
                double difference = table[row][a] - table[row][b];
                distance[a][b] += difference * difference;
            }
        }
}

int main(void)
{
    int rows = at_run_time(1200), columns = at_run_time(900);
    void *table = random_matrix(rows, columns), *distance = random_matrix(columns, columns);
    column_distances(rows, columns, table, distance);
    print_checksum(distance, columns, columns);
}
