// Named checks for the .asc programs that compare many results in one run. Kernel code and host code can both record
// them. `check_program_results` in run.h turns each printed line into an assertion.
#pragma once

#include <cstdio>
#include <cstdlib>

struct CheckRecord {
    const char* name;
    int run_count;
    int failure_count;
};

constexpr int kMaxCheckNameCount = 512;
/// The records in use come first. The others have a null `name`.
inline CheckRecord check_records[kMaxCheckNameCount + 1];
inline bool has_finished_checks = false;

/// Counts one run of the check `name`, which must be a string literal. Only one block of a launch may call it.
[[gnu::noinline]] inline void record_check(const char* name, bool has_passed) {
    CheckRecord* record = check_records;
    while (record->name != nullptr && record->name != name) ++record;
    if (record == check_records + kMaxCheckNameCount) __builtin_trap();
    *record = {name, record->run_count + 1, record->failure_count + (has_passed ? 0 : 1)};
}

/// Prints a line for each check, and returns the exit status of `main`. A program that ran no check fails.
inline int finish_checks() {
    has_finished_checks = true;
    bool has_failed = check_records[0].name == nullptr;
    for (const CheckRecord* record = check_records; record->name != nullptr; ++record) {
        std::printf("check %s (%d of %d runs failed): %s\n", record->failure_count == 0 ? "passed" : "failed",
                    record->failure_count, record->run_count, record->name);
        has_failed = has_failed || record->failure_count != 0;
    }
    return has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

/// Keeps a program from passing if it never evaluates its checks.
[[gnu::destructor]] static void require_finished_checks() {
    if (has_finished_checks || check_records[0].name == nullptr) return;
    std::fputs("main must return finish_checks()\n", stderr);
    std::abort();
}

#define STRINGIFY(token) #token
#define FORMAT_CHECK_NAME(line, text) __FILE_NAME__ ":" STRINGIFY(line) ": " text
#define CHECK(...) record_check(FORMAT_CHECK_NAME(__LINE__, #__VA_ARGS__), (__VA_ARGS__))
