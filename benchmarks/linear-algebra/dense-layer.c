/* A layer of a neural network in single precision: a product with transposed weights, a bias and a clamp. */
#include "../benchmark.h"

KERNEL void dense_layer(int batch, int inputs, int outputs, const float *x, const float *weights, const float *bias,
                        float *y)
{
    for (int sample = 0; sample < batch; sample++)
        for (int out = 0; out < outputs; out++) {
            float sum = bias[out];
            for (int in = 0; in < inputs; in++)
                sum += x[sample * inputs + in] * weights[out * inputs + in];
            y[sample * outputs + out] = sum > 0 ? sum : 0;
        }
}

int main(void)
{
    int batch = at_run_time(700), inputs = at_run_time(900), outputs = at_run_time(800);
    float *x = random_floats(batch * inputs), *weights = random_floats(outputs * inputs);
    float *bias = random_floats(outputs), *y = random_floats(batch * outputs);
    TIMED(dense_layer(batch, inputs, outputs, x, weights, bias, y));
    WORK(float, .points = 1.0 * batch * inputs * outputs, .multiply_adds = 1, .read = 1.0 * (batch + outputs) * inputs,
         .written = 1.0 * batch * outputs);
    print_hash(y, sizeof *y, batch * outputs);
}
