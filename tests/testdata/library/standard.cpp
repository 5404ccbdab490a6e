// Static locals, thread_local objects and the threads of the C++ library.
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>
#include <vector>

static std::mutex lock;
static std::condition_variable changed;
static std::once_flag outer, inner;
static int built, destroyed, turn, calls;

struct Slow {
    int value;
    Slow() {
        std::this_thread::sleep_for(std::chrono::microseconds(200));
        value = 40 + ++built;
    }
};

struct Farewell {
    int count = 0;
    ~Farewell() {
        std::lock_guard<std::mutex> guard(lock);
        destroyed += count;
    }
};

static void work(int id) {
    static Slow shared;
    std::call_once(outer, [](int step) { std::call_once(inner, [step] { calls += step; }); }, 5);
    thread_local Farewell farewell;
    farewell.count = id + 1;
    std::unique_lock<std::mutex> guard(lock);
    changed.wait(guard, [id] { return turn == id; });
    std::printf("thread %d sees %d and %d\n", id, shared.value, calls);
    turn++;
    changed.notify_all();
}

int main() {
    std::vector<std::thread> threads;
    for (int id = 3; id >= 0; id--)
        threads.emplace_back(work, id);
    for (auto &thread : threads)
        thread.join();
    std::printf("built %d, destroyed %d\n", built, destroyed);
}
