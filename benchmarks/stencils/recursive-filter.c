/* A second-order recursive filter along each of many signals. Each sample waits for the two before it. */
#include "../benchmark.h"

KERNEL void resonate(int signals, int samples, const float *x, float *y)
{
    for (int s = 0; s < signals; s++)
        for (int t = 2; t < samples; t++)
            y[s * samples + t] = x[s * samples + t] + 1.2f * y[s * samples + t - 1] - 0.5f * y[s * samples + t - 2];
}

int main(void)
{
    int signals = at_run_time(2400), samples = at_run_time(5000);
    float *x = random_floats(signals * samples), *y = random_floats(signals * samples);
    TIMED(resonate(signals, samples, x, y));
    WORK(float, .points = signals * (samples - 2.0), .multiply_adds = 2, .read = 1.0 * signals * samples,
         .written = 1.0 * signals * samples);
    print_hash(y, sizeof *y, signals * samples);
}
