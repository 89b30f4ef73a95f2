// Concludes the works that no thread of the application waits for.
//
// fabcoll's progress thread moves their data, but tells nobody of their end. So one thread here
// waits for the collectives whose futures are in use, in order, which is how DDP's buckets end.
// Messages end in any order, and a work may be dropped unseen; another thread polls for those.
#ifndef FAB_TORCH_WATCHER_HPP
#define FAB_TORCH_WATCHER_HPP

#include "work.hpp"

#include <pthread.h>

#include <condition_variable>
#include <list>

namespace fabcoll_torch
{

class Watcher
{
public:
    // Whether the caller is a future's callback, which these threads run.
    static bool is_calling() { return on_own_thread; }

    void add(Work::Pointer work)
    {
        std::lock_guard lock(mutex_);
        if (!poller_.joinable())
            poller_ = spawn("fab-torch-poll", &Watcher::poll_all);
        if (pending_.empty())
            polling_changed_.notify_one();
        pending_.push_back(std::move(work));
    }

    // A work's future has come into use.
    void notice(bool is_message)
    {
        std::lock_guard lock(mutex_);
        if (!is_message && !stopping_ && !follower_.joinable())
            follower_ = spawn("fab-torch-wait", &Watcher::follow_futures);
        (is_message ? polling_changed_ : following_changed_).notify_one();
    }

    template <class Test>
    std::vector<Work::Pointer> select(Test test)
    {
        std::vector<Work::Pointer> found;
        std::lock_guard lock(mutex_);
        for (const Work::Pointer &work : pending_)
            if (!work->is_over() && test(*work))
                found.push_back(work);
        return found;
    }

    // Gives back the works that it still had. None may be added afterwards.
    std::list<Work::Pointer> stop()
    {
        std::unique_lock lock(mutex_);
        stopping_ = true;
        lock.unlock();
        polling_changed_.notify_one();
        following_changed_.notify_one();
        for (std::thread *thread : {&poller_, &follower_})
            if (thread->joinable())
                thread->join();
        lock.lock();
        return std::exchange(pending_, {});
    }

private:
    static constexpr milliseconds WATCHED_PERIOD{1}, UNWATCHED_PERIOD{10};
    static inline thread_local bool on_own_thread = false;

    std::thread spawn(const char *name, void (Watcher::*loop)())
    {
        return std::thread([this, name, loop] {
            pthread_setname_np(pthread_self(), name);
            on_own_thread = true;
            (this->*loop)();
        });
    }

    static bool is_followed(const Work::Pointer &work)
    {
        return work->is_watched() && !work->is_message() && !work->is_over();
    }

    void follow_futures()
    {
        std::unique_lock lock(mutex_);
        while (!stopping_) {
            auto oldest = std::ranges::find_if(pending_, is_followed);
            if (oldest == pending_.end()) {
                following_changed_.wait(lock);
                continue;
            }
            Work::Pointer work = *oldest;
            lock.unlock();
            work->settle();
            work.reset();
            lock.lock();
        }
    }

    bool rest()
    {
        std::unique_lock lock(mutex_);
        polling_changed_.wait(lock, [this] { return stopping_ || !pending_.empty(); });
        bool hurried = std::ranges::any_of(pending_, [](const Work::Pointer &work) {
            return work->is_watched() && work->is_message();
        });
        if (!stopping_)
            polling_changed_.wait_for(lock, hurried ? WATCHED_PERIOD : UNWATCHED_PERIOD);
        return !stopping_;
    }

    std::list<Work::Pointer> take_finished()
    {
        std::list<Work::Pointer> finished;
        std::lock_guard lock(mutex_);
        for (auto next = pending_.begin(); next != pending_.end();)
            if (auto work = next++; (*work)->is_over())
                finished.splice(finished.end(), pending_, work);
        return finished;
    }

    void poll_all()
    {
        auto is_polled = [](const Work &work) { return work.is_message() || !work.is_watched(); };
        while (rest()) {
            for (const Work::Pointer &work : select(is_polled))
                work->poll();
            take_finished(); // and drop them, outside of the lock
        }
    }

    std::mutex mutex_;
    std::list<Work::Pointer> pending_;
    bool stopping_ = false;
    std::condition_variable polling_changed_, following_changed_;
    std::thread poller_, follower_;
};

} // namespace fabcoll_torch

#endif
