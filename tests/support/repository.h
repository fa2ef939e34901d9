// A temporary directory that is initialized as a Git repository.
#pragma once

#include "sim/support/process.h"
#include "tests/support/catch.h"
#include "tests/support/run.h"

namespace davsim::test {

struct TemporaryRepository : TemporaryDirectory {
    TemporaryRepository() { run_git({"init", "-q"}); }

    std::string run_git(Arguments arguments) const {
        arguments.insert(arguments.begin(), {"git", "-C", get_path(""), "-c", "user.name=test", "-c",
                                             "user.email=test@example.invalid", "-c", "commit.gpgsign=false"});
        const support::ProcessResult result = support::run_command(arguments);
        REQUIRE(result.is_success());
        return result.output;
    }
    void commit_all() const {
        run_git({"add", "."});
        run_git({"commit", "-q", "-m", "change"});
    }
};

}  // namespace davsim::test
