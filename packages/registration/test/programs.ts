/** Small kernels, and a `main` that calls one and prints a hash of the arrays' bits. */
const signature =
  "void kernel(long n, double A[restrict 300][300], double B[restrict 300][300], double x[restrict 300])";

/** The body starts at line 2. */
export function kernelOf(body: string, attributes = ""): string {
  return `${attributes} ${signature} {\n${body.trim()}\n}\n`;
}

export const renamed = (source: string, name: string) => source.replace("kernel", name);

export const main = `#include <stdio.h>
${signature};
static double A[300][300], B[300][300], x[300];
static unsigned long hash(const void *data, unsigned long size, unsigned long sum) {
  while (size--) sum = sum * 1099511628211u ^ ((const unsigned char *)data)[size];
  return sum;
}
int main(void) {
  for (int i = 0; i < 300 * 300; i++) A[i / 300][i % 300] = i % 17 * 0.37, B[i / 300][i % 300] = i % 23 * 0.11;
  for (int i = 0; i < 300; i++) x[i] = i * 0.5;
  kernel(291, A, B, x);
  printf("%lx\\n", hash(A, sizeof A, hash(B, sizeof B, hash(x, sizeof x, 0))));
}`;

export const byColumns = `
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      A[i][j] += B[i][j];`;

export const byRows = `
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      A[i][j] += B[i][j];`;

/** LLVM keeps the sum in a register. */
export const product = `
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        A[i][j] += B[i][k] * B[k][j];`;

/** Each cell needs the one above and to the right, so the loops cannot be swapped. */
export const slanted = `
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      A[i + 1][j] = A[i][j + 1] * 0.5 + B[i][j];`;
