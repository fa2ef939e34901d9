// A time limit that neither the machine's load nor a suspension uses up.
#pragma once

#include <chrono>
#include <ctime>

namespace davsim::support {

/// Passes once both the wall clock and the process's CPU time have advanced by the limit. CPU time alone would charge
/// a launch for each of its threads. By default it never passes.
class Deadline {
public:
    static Deadline from_timeout(double seconds) {
        return {read_wall_seconds() + seconds, read_cpu_seconds() + seconds};
    }

    Deadline() = default;

    bool has_passed(double grace_seconds = 0) const {
        // Only the second clock needs a system call.
        return read_wall_seconds() > wall_seconds_ + grace_seconds && read_cpu_seconds() > cpu_seconds_ + grace_seconds;
    }
    /// The deadline that is halfway between now and this one.
    Deadline halve_remaining_time() const {
        return {(read_wall_seconds() + wall_seconds_) / 2, (read_cpu_seconds() + cpu_seconds_) / 2};
    }

private:
    static constexpr double kNever = 1e18;

    Deadline(double wall_seconds, double cpu_seconds) : wall_seconds_(wall_seconds), cpu_seconds_(cpu_seconds) {}

    static double read_wall_seconds() {
        return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
    }
    static double read_cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

    double wall_seconds_ = kNever;
    double cpu_seconds_ = kNever;
};

}  // namespace davsim::support
