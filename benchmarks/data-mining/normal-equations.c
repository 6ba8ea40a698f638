/* Sets up weighted least squares: the lower half of X' W X, and X' W y. */
#include "../benchmark.h"

KERNEL void normal_equations(int samples, int features, double x[samples][features], double weight[samples],
                             double y[samples], double gram[features][features], double moment[features])
{
    for (int a = 0; a < features; a++) {
        for (int b = 0; b <= a; b++) {
            double sum = 0;
            for (int s = 0; s < samples; s++)
                sum += weight[s] * x[s][a] * x[s][b];
            gram[a][b] = sum;
        }
        moment[a] = 0;
        for (int s = 0; s < samples; s++)
            moment[a] += weight[s] * x[s][a] * y[s];
    }
}

int main(void)
{
    int samples = at_run_time(2000), features = at_run_time(600);
    void *x = random_doubles(samples * features), *weight = random_doubles(samples), *y = random_doubles(samples);
    void *gram = random_doubles(features * features), *moment = random_doubles(features);
    TIMED(normal_equations(samples, features, x, weight, y, gram, moment));
    WORK(double, .points = 0.5 * samples * features * (features + 3), .multiply_adds = 1,
         .read = 1.0 * samples * features, .written = 0.5 * features * features);
    print_hash(gram, sizeof(double), features * features);
    print_hash(moment, sizeof(double), features);
}
