// What the processor offers: instruction sets and threads.
#pragma once
#include <atomic>
#include <cstddef>
#include <exception>
#include <thread>
#include <vector>
#include <xsimd/xsimd.hpp>

namespace cpu {

inline bool has_avx2() { return xsimd::available_architectures().fma3_avx2; }

inline bool has_avx512() {
    const auto found = xsimd::available_architectures();
    return found.avx512bw && found.avx512cd && found.avx512dq;
}

// Threads live for one call, so there is no pool for fork() to break.
inline void share(void (*task)(std::ptrdiff_t, void*), void* context, std::ptrdiff_t n_tasks,
                  int n_threads) noexcept {
    if (n_threads < 2) {
        for (std::ptrdiff_t i = 0; i < n_tasks; ++i) task(i, context);
        return;
    }
    std::atomic<std::ptrdiff_t> next{0};
    auto work = [&] {
        for (std::ptrdiff_t i; (i = next++) < n_tasks;) task(i, context);
    };
    std::vector<std::thread> others;
    try {
        for (int i = 1; i < n_threads && i < n_tasks; ++i) others.emplace_back(work);
    } catch (const std::exception&) {
        // The threads that did start take the remaining tasks.
    }
    work();
    for (auto& thread : others) thread.join();
}

}  // namespace cpu
