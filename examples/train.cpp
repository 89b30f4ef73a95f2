// Data-parallel training. Each rank holds the whole of a small network and a share of the data,
// and one AllReduce a step adds up the gradients. Rank 0 then trains again alone, on all the data,
// to show that the ranks together learned the same weights.
//
//     c++ -std=c++17 -O2 train.cpp $(pkg-config --cflags --libs fabcoll) -o train
//     fabrun -np 4 ./train
#include <fabcoll.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

namespace
{

constexpr int inputs = 4, hidden = 16, samples = 256, steps = 300;
constexpr float learning_rate = 0.1F;

// Each hidden unit has a weight for every input, then a bias, then its weight in the output.
constexpr int bias = inputs, output = inputs + 1, unit_size = inputs + 2;
using parameters = std::vector<float>;

struct sample {
    std::array<float, inputs> x;
    float y;
};

float uniform(std::mt19937 &random)
{
    return std::uniform_real_distribution<float>(-1, 1)(random);
}

std::vector<sample> make_data()
{
    std::mt19937 random(1);
    std::vector<sample> data(samples);
    for (auto &[x, y] : data) {
        std::generate(x.begin(), x.end(), [&] { return uniform(random); });
        y = std::sin(2 * x[0]) + 0.5F * x[1] - std::tanh(x[2] + x[3]);
    }
    return data;
}

parameters random_weights(unsigned seed)
{
    std::mt19937 random(seed);
    parameters weights(hidden * unit_size);
    std::generate(weights.begin(), weights.end(), [&] { return uniform(random) / 2; });
    return weights;
}

// Adds the sample's part of the mean squared error's gradient, and returns its part of that error.
float backpropagate(const parameters &weights, const sample &item, parameters &gradient)
{
    std::array<float, hidden> activation{};
    float error = -item.y;
    for (int h = 0; h < hidden; h++) {
        const float *unit = &weights[h * unit_size];
        float sum = unit[bias];
        for (int i = 0; i < inputs; i++)
            sum += unit[i] * item.x[i];
        activation[h] = std::tanh(sum);
        error += unit[output] * activation[h];
    }

    float slope = 2 * error / samples;
    for (int h = 0; h < hidden; h++) {
        float *unit = &gradient[h * unit_size];
        float back = slope * weights[h * unit_size + output] * (1 - activation[h] * activation[h]);
        for (int i = 0; i < inputs; i++)
            unit[i] += back * item.x[i];
        unit[bias] += back;
        unit[output] += slope * activation[h];
    }
    return error * error / samples;
}

// Returns the loss at each step.
std::vector<float> train(fabcoll::comm &team, const std::vector<sample> &data, parameters &weights)
{
    std::vector<float> losses;
    for (int step = 0; step <= steps; step++) {
        parameters gradient(weights.size());
        float loss = 0;
        for (int i = team.rank(); i < samples; i += team.size())
            loss += backpropagate(weights, data[i], gradient);

        // The loss rides at the end of the gradient, to save a second call.
        gradient.push_back(loss);
        team.allreduce(gradient, FAB_SUM);
        losses.push_back(gradient.back());

        for (size_t i = 0; i < weights.size(); i++)
            weights[i] -= learning_rate * gradient[i];
    }
    return losses;
}

// Not a number, if any weight is not.
float largest_difference(const parameters &a, const parameters &b)
{
    float largest = 0;
    for (size_t i = 0; i < a.size() && !std::isnan(largest); i++)
        largest = std::max(std::abs(a[i] - b[i]), largest);
    return largest;
}

bool run()
{
    fabcoll::world world;
    const std::vector<sample> data = make_data();
    parameters start = random_weights(2 + world.rank());
    world.broadcast(start, 0);

    parameters weights = start;
    const std::vector<float> losses = train(world, data, weights);

    parameters least = weights, most = weights;
    world.allreduce(least, FAB_MIN);
    world.allreduce(most, FAB_MAX);

    std::optional<fabcoll::comm> alone = world.split(world.rank() == 0 ? 0 : FAB_NO_COLOR);
    if (!alone)
        return true;
    parameters reference = start;
    train(*alone, data, reference);

    for (int step = 0; step <= steps; step += steps / 6)
        std::printf("step %3d  loss %.6f\n", step, losses[step]);
    // Sums taken in another order round differently, so a match is close but not exact.
    float difference = largest_difference(weights, reference);
    bool fell = losses.back() < losses.front() / 10, match = difference < 1e-4F;
    std::printf("the loss %s\n", fell ? "fell" : "DID NOT FALL");
    std::printf("the weights %s on every rank\n", least == most ? "are the same" : "DIFFER");
    std::printf("the weights %s one rank's on the same data (largest difference %.1e)\n",
                match ? "match" : "DO NOT MATCH", difference);
    return fell && least == most && match;
}

} // namespace

int main()
{
    try {
        return run() ? 0 : 1;
    } catch (const std::exception &failure) {
        std::fprintf(stderr, "train: %s\n", failure.what());
        return 1;
    }
}
