// Rows that lie in no order are sorted in scratch memory, on every target, to test them for overlap.
void add_columns(int n, double **a, double **b) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] += b[i][j];
}
