// Found as a mismatch under: hedron cc --llvm 19 -O3 -mllvm -disable-lsr -mllvm -enable-misched=false -mllvm -disable-post-ra -hedron-strict -polly-process-unprofitable -polly-tile-sizes=5,3 -polly-default-tile-size=7
#include "fuzz-runtime.h"

__attribute__((noinline))
void nest993(int n, int m, int p, uint32_t **A)
{
    for (int t = 0; t < p; t++) {
        for (int i = 2; i < n - 2; i++) {
            for (int j = 2; j < m - 2; j++) {
                if ((i + j) % 2 == 0) {
                    A[i][j] = 3u * (((((A[i][j] + A[i - 1][j]) + A[i - 1][j]) + A[i][j + 1]) + A[i][j]) + A[i][j - 1]);
                }
            }
        }
    }
}

DRIVER static void enter_nest993(const long *values, void *const *pointers)
{
    uint32_t **A = (uint32_t **)pointers[0];
    nest993(values[0], values[1], values[2], A);
}

DRIVER int main(void)
{
    run_calls(enter_nest993,
        "nest993 n=17 m=-1 p=1 guard_after zeros; values 17 -1 1 0 0 -1; buffer i4 i4 0 zeros after 459; buffer i8 i8 0 whole after 108; rows 1 0 0 0 0 -4 8 ascending; pointer 1 0|"
        "nest993 n=1 m=5 p=1 guard_before whole; values 1 5 1 0 0 5; buffer i4 i4 0 whole before 452; buffer i8 i8 0 whole before 950; rows 1 0 0 0 0 20 8 shuffled; pointer 1 0|"
        "nest993 n=300 m=15 p=1 guard_after whole; values 300 15 1 4469 298 15; buffer i4 i4 17876 whole after 348; unused 0 56 4 60 297; buffer i8 i8 2384 whole after 403; rows 1 0 0 0 298 60 8 ascending; pointer 1 0|"
        "nest993 n=24 m=9 p=13 guard_before positive; values 24 9 13 197 22 9; buffer i4 i4 788 positive before 292; unused 0 32 4 36 21; buffer i8 i8 176 whole before 705; rows 1 0 0 0 22 36 8 shuffled; pointer 1 0|"
        "nest993 n=25 m=49 p=33 guard_after positive; values 25 49 33 1126 23 49; buffer i4 i4 4504 positive after 316; unused 0 192 4 196 22; buffer i8 i8 184 whole after 454; rows 1 0 0 0 23 196 8 ascending; pointer 1 0|"
        "nest993 n=9 m=33 p=16 overlapping zeros; values 9 33 16 230 7 33; buffer i4 i4 1024 zeros after 420; buffer i8 i8 56 whole after 625; rows 1 0 0 104 7 132 8 ascending; pointer 1 0|"
        "nest993 n=7 m=17 p=48 paired signed; values 7 17 48 84 5 17; buffer i4 i4 336 signed after 984; unused 0 64 4 68 4; buffer i8 i8 40 whole after 860; rows 1 0 0 0 5 68 8 ascending; pointer 1 0|"
        "nest993 n=48 m=47 p=31 paired positive; values 48 47 31 2161 46 47; buffer i4 i4 8644 positive after 373; unused 0 184 4 188 45; buffer i8 i8 368 whole after 367; rows 1 0 0 0 46 188 8 ascending; pointer 1 0|"
        "nest993 n=72 m=24 p=257 paired zeros; values 72 24 257 1679 70 24; buffer i4 i4 6716 zeros after 303; unused 0 92 4 96 69; buffer i8 i8 560 whole after 136; rows 1 0 0 0 70 96 8 ascending; pointer 1 0|"
        "nest993 n=6 m=24 p=9 reused signed; values 6 24 9 95 4 24; buffer i4 i4 380 signed after 219; unused 0 92 4 96 3; buffer i8 i8 32 whole after 968; rows 1 0 0 0 4 96 8 ascending; pointer 1 0|"
        "nest993 n=33 m=97 p=128 reused whole; values 33 97 128 3006 31 97; buffer i4 i4 12024 whole after 774; unused 0 384 4 388 30; buffer i8 i8 248 whole after 999; rows 1 0 0 0 31 388 8 ascending; pointer 1 0|"
        "nest993 n=32 m=31 p=32 short_rows zeros; values 32 31 32 929 30 31; buffer i4 i4 3716 zeros after 225; unused 0 120 4 124 29; buffer i8 i8 240 whole after 491; rows 1 0 0 0 30 124 8 ascending; pointer 1 0|"
        "nest993 n=193 m=257 p=7 guard_after signed; values 193 257 7 49086 191 257; buffer i4 i4 196344 signed after 288; unused 0 1024 4 1028 190; buffer i8 i8 1528 whole after 461; rows 1 0 0 0 191 1028 8 ascending; pointer 1 0."
    );
    return 0;
}
