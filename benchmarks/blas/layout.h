/* The command line gives REAL, and 0 or 1 for TRANSPOSE_A and TRANSPOSE_B. */
#define INDEX(transposed, row, column, rows, columns) \
    ((transposed) ? (column) * (rows) + (row) : (row) * (columns) + (column))
#define A_INDEX(...) INDEX(TRANSPOSE_A, __VA_ARGS__)
#define B_INDEX(...) INDEX(TRANSPOSE_B, __VA_ARGS__)
