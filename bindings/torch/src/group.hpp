// The life of a process group. Each is a fabcoll world of its own, because only its members make
// the call that creates it.
//
// Leaving a world waits for its other ranks. A rank leaves all of its groups at once, on threads of
// their own, so a peer that still calls on any of them gets an error and not a deadlock.
#ifndef FAB_TORCH_GROUP_HPP
#define FAB_TORCH_GROUP_HPP

#include "watcher.hpp"

#include <unistd.h>

namespace fabcoll_torch
{

class Group : public std::enable_shared_from_this<Group>
{
public:
    static std::shared_ptr<Group> adopt(fab_comm *world, std::string note)
    {
        std::shared_ptr<Group> group(new Group(world, std::move(note)));
        std::lock_guard lock(roll().mutex);
        roll().groups.push_back(group);
        return group;
    }

    // Those that this process has made and not yet left.
    static std::vector<std::shared_ptr<Group>> all()
    {
        std::lock_guard lock(roll().mutex);
        std::vector<std::shared_ptr<Group>> groups = roll().groups;
        std::erase_if(groups, [](const auto &group) { return group->is_inherited(); });
        return groups;
    }

    static void leave_all()
    {
        std::vector<std::shared_ptr<Group>> groups = all();
        for (const auto &group : groups)
            group->leave();
        for (const auto &group : groups)
            if (!Watcher::is_calling()) // leaving waits for the callback
                group->left_.wait(false);
    }

    void run(const Work::Pointer &work, milliseconds timeout, bool blocking)
    {
        FAB_REQUIRE(!is_inherited(), "a child of fork() cannot use its parent's group");
        // A callback may wait for its own collective's future, which its own thread would complete.
        bool is_message = work->is_message();
        blocking |= Watcher::is_calling() && !is_message;
        work->attach(note_, [self = weak_from_this(), is_message] {
            if (auto group = self.lock())
                group->watcher_.notice(is_message);
        });

        std::unique_lock lock(is_message ? messages_ : collectives_);
        FAB_REQUIRE(!leaving_, "the group has been destroyed");
        std::exception_ptr failure = work->start(world_, timeout, blocking);
        if (!blocking)
            watcher_.add(work);
        lock.unlock();

        if (blocking)
            work->settle();
        if (failure)
            std::rethrow_exception(failure);
    }

    std::vector<Work::Pointer> running_collectives()
    {
        return watcher_.select([](const Work &work) { return !work.is_message(); });
    }

    void abort()
    {
        std::lock_guard lock(ending_);
        if (!finalizing_ && !is_inherited())
            fab_comm_abort(world_);
    }

    // Returns at once.
    void leave()
    {
        if (is_inherited() || leaving_.exchange(true))
            return;
        // Nothing else would release that thread, since no rank's leaving ends a receive.
        auto is_stuck = [](const Work &work) { return work.is_message() && work.is_awaited(); };
        if (!watcher_.select(is_stuck).empty())
            abort();
        std::thread([self = shared_from_this()] { self->finalize(); }).detach();
    }

private:
    struct Roll {
        std::mutex mutex;
        std::vector<std::shared_ptr<Group>> groups;
    };

    // Never destroyed: a child of fork() has the groups, but not their threads.
    static Roll &roll()
    {
        static Roll &roll = *new Roll;
        return roll;
    }

    Group(fab_comm *world, std::string note) : world_(world), note_(std::move(note)) {}

    bool is_inherited() const { return owner_ != getpid(); }

    void finalize()
    {
        for (std::mutex *calls : {&collectives_, &messages_})
            std::lock_guard wait_for_callers(*calls);
        end_world(watcher_.stop());
        {
            std::lock_guard lock(roll().mutex);
            std::erase(roll().groups, shared_from_this());
        }
        left_ = true;
        left_.notify_all();
    }

    // Collectives are seen to their end. Messages get until all ranks have come here.
    void end_world(const std::list<Work::Pointer> &works)
    {
        for (const Work::Pointer &work : works)
            if (!work->poll() && !work->is_message())
                work->settle();
        std::vector<std::unique_lock<std::mutex>> seized;
        for (const Work::Pointer &work : works)
            seized.push_back(work->seize());
        {
            std::lock_guard lock(ending_);
            finalizing_ = true;
        }
        if (fab_finalize(world_) != FAB_OK) {
            TORCH_WARN("fabcoll: ", fab_last_error(), note_);
        }
        // All are marked before any callback runs, as one may wait for another of these works.
        for (const Work::Pointer &work : works)
            work->abandon();
        seized.clear();
        for (const Work::Pointer &work : works)
            work->settle();
    }

    fab_comm *const world_;
    const std::string note_;
    const pid_t owner_ = getpid();
    Watcher watcher_;
    std::mutex collectives_, messages_; // held while one is started
    std::atomic<bool> leaving_ = false, left_ = false;
    std::mutex ending_;
    bool finalizing_ = false;
};

} // namespace fabcoll_torch

#endif
