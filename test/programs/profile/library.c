unsigned churn(int n, unsigned state) {
  for (int i = 0; i < n; i++) state = (state ^ state >> 7) * 2654435761u + i;
  return state;
}
