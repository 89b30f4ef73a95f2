// fabcoll_torch._native. It is the only translation unit, because each costs 20 s of torch's
// headers.
#include "backend.hpp"

#include <pybind11/chrono.h>
#include <torch/csrc/utils/pybind.h>

namespace fabcoll_torch
{
namespace
{

// Python's AllGather, and what it has raised.
struct Bootstrap {
    py::function allgather;
    size_t size;
    std::exception_ptr failure = nullptr;
};

int gather(const void *mine, void *all, size_t bytes, void *context)
{
    auto &bootstrap = *static_cast<Bootstrap *>(context);
    try {
        py::gil_scoped_acquire gil;
        auto joined = bootstrap.allgather(py::bytes(static_cast<const char *>(mine), bytes))
                          .cast<std::string>();
        FAB_REQUIRE(joined.size() == bytes * bootstrap.size,
                    "the ranks differ in their version of fabcoll, or in the group's size");
        joined.copy(static_cast<char *>(all), joined.size());
        return 0;
    } catch (const std::exception &) {
        bootstrap.failure = std::current_exception();
        return 1;
    }
}

fab_status open_world(Bootstrap &bootstrap, steps::Seat seat, milliseconds timeout,
                      fab_comm **world)
{
    py::gil_scoped_release no_gil;
    fab_config *config = nullptr;
    fab_status status = fab_config_create(&config);
    if (status == FAB_OK)
        status = fab_config_set_bootstrap(config, seat.rank, seat.size, gather, &bootstrap);
    if (status == FAB_OK)
        status =
            fab_config_set(config, "timeout", c10::str(limit_of(timeout).count(), "ms").c_str());
    if (status == FAB_OK)
        status = fab_config_set(config, "progress_thread", "1");
    if (status == FAB_OK)
        status = fab_init(config, world);
    fab_config_free(config);
    return status;
}

c10::intrusive_ptr<c10d::Backend> join(const py::function &allgather, int rank, int size,
                                       milliseconds timeout, bool is_default,
                                       const std::string &note)
{
    Bootstrap bootstrap{allgather, static_cast<size_t>(size)};
    steps::Seat seat{rank, size};
    fab_comm *world = nullptr;
    if (open_world(bootstrap, seat, timeout, &world) != FAB_OK)
        std::rethrow_exception(bootstrap.failure ? bootstrap.failure
                                                 : backend_error(fab_last_error() + note));
    return c10::make_intrusive<Backend>(Group::adopt(world, note), seat, timeout, is_default);
}

void abort_all()
{
    for (const auto &group : Group::all())
        group->abort();
}

} // namespace

PYBIND11_MODULE(_native, module)
{
    module.attr("torch_version") = TORCH_VERSION;
    module.def("join", join);
    module.def("abort_all", abort_all, py::call_guard<py::gil_scoped_release>());
    module.def("leave_all", Group::leave_all, py::call_guard<py::gil_scoped_release>());
}

} // namespace fabcoll_torch
