/* The score of the likeliest path to each state of a hidden Markov model, at each time. */
#include "../benchmark.h"

KERNEL void viterbi(int times, int states, float transition[states][states], float emission[times][states],
                    float score[times][states])
{
    for (int t = 1; t < times; t++)
        for (int to = 0; to < states; to++) {
            float best = -INFINITY;
            for (int from = 0; from < states; from++) {
                float candidate = score[t - 1][from] + transition[from][to];
                best = candidate > best ? candidate : best;
            }
            score[t][to] = best + emission[t][to];
        }
}

int main(void)
{
    int times = at_run_time(1500), states = at_run_time(500);
    void *transition = random_floats(states * states), *emission = random_floats(times * states);
    void *score = random_floats(times * states);
    TIMED(viterbi(times, states, transition, emission, score));
    WORK(float, .points = (times - 1.0) * states * states, .adds = 1, .comparisons = 1, .read = 1.0 * states * states,
         .passes = times - 1);
    print_hash(score, sizeof(float), times * states);
}
