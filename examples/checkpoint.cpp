// Training that survives the loss of ranks. The first rank saves a checkpoint now and then. When a
// call fails, the survivors shrink their team, go back to the checkpoint, and share out the data
// anew. A job that is started again resumes from the same file, so it suits --max-restarts too.
//
//     c++ -std=c++17 -O2 checkpoint.cpp $(pkg-config --cflags --libs fabcoll) -o checkpoint
//     fabrun -np 4 --keep-going ./checkpoint model.txt 2 130     # rank 2 is killed at step 130
#include <fabcoll.hpp>

#include <array>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <string>
#include <vector>

namespace
{

constexpr int features = 8, samples = 512, steps = 300, steps_between_saves = 50;
constexpr double learning_rate = 0.1;
constexpr char format[] = "checkpoint-1";

struct model {
    int step = 0;
    std::array<double, features> weights{};
};

struct mishap {
    int rank = -1, step = -1;
};

double feature(int sample, int index)
{
    return std::sin((sample + 1.0) * (index + 1.0));
}

// The labels are a linear function with the weights 1, 2, 3, ...
double label(int sample)
{
    double sum = 0;
    for (int i = 0; i < features; i++)
        sum += (i + 1) * feature(sample, i);
    return sum;
}

// By renaming, so that a rank that dies halfway leaves the last checkpoint whole.
void save(const model &state, const std::string &path)
{
    std::ofstream file(path + ".new");
    file << format << ' ' << state.step << std::setprecision(17);
    for (double weight : state.weights)
        file << ' ' << weight;
    file << '\n';
    file.close();
    if (!file || std::rename((path + ".new").c_str(), path.c_str()) != 0)
        throw std::runtime_error("cannot write " + path);
}

// An untrained model if there is no file.
model load(const std::string &path)
{
    model state;
    std::ifstream file(path);
    if (!file)
        return state;
    std::string word;
    file >> word >> state.step;
    for (double &weight : state.weights)
        file >> weight;
    if (!file || word != format || state.step < 0 || state.step > steps)
        throw std::runtime_error(path + " is not a checkpoint of this program");
    return state;
}

// Returns the loss before the step.
double take_step(fabcoll::comm &team, model &state)
{
    std::vector<double> sums(features + 1); // the gradient, then the loss
    for (int sample = team.rank(); sample < samples; sample += team.size()) {
        double error = -label(sample);
        for (int i = 0; i < features; i++)
            error += state.weights[i] * feature(sample, i);
        for (int i = 0; i < features; i++)
            sums[i] += 2 * error * feature(sample, i) / samples;
        sums.back() += error * error / samples;
    }
    team.allreduce(sums, FAB_SUM);
    for (int i = 0; i < features; i++)
        state.weights[i] -= learning_rate * sums[i];
    state.step++;
    return sums.back();
}

void train(fabcoll::comm &team, const std::string &path, mishap planned)
{
    const bool first = team.rank() == 0;
    model state = first ? load(path) : model();
    team.broadcast(&state.step, 1, 0);
    team.broadcast(state.weights, 0);
    if (first)
        std::printf("training on %d ranks from step %d\n", team.size(), state.step);

    const bool doomed = state.step == 0 && team.rank() == planned.rank;
    while (state.step < steps) {
        if (doomed && state.step == planned.step)
            std::raise(SIGKILL);
        double loss = take_step(team, state);
        if (first && state.step % steps_between_saves == 0) {
            save(state, path);
            std::printf("step %3d  loss %.3e  saved\n", state.step, loss);
        }
    }
    // Else a rank that is done might leave while another has a failure to recover from.
    team.barrier();
    if (!first)
        return;
    std::printf("the weights are");
    for (double weight : state.weights)
        std::printf(" %.4f", weight);
    std::printf("\n");
}

void run(const std::string &path, mishap planned)
{
    fabcoll::world world;
    fabcoll::comm team = world.dup();
    for (;;) {
        try {
            train(team, path, planned);
            return;
        } catch (const fabcoll::error &failure) {
            if (failure.status() != FAB_ERR_PEER && failure.status() != FAB_ERR_TIMEOUT)
                throw;
            team = team.shrink();
            planned = mishap();
            if (team.rank() == 0)
                std::printf("%s\n", failure.what());
        }
    }
}

} // namespace

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 4) {
        std::fprintf(stderr, "usage: checkpoint FILE [RANK-TO-KILL AT-STEP]\n");
        return 2;
    }
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    try {
        run(argv[1], argc == 4 ? mishap{std::stoi(argv[2]), std::stoi(argv[3])} : mishap());
        return 0;
    } catch (const std::exception &failure) {
        std::fprintf(stderr, "checkpoint: %s\n", failure.what());
        // A world that an exception has passed is still running, and ends with the process.
        std::_Exit(1);
    }
}
