#pragma once

#include "stream/database.hpp"

#include <filesystem>
#include <functional>
#include <mutex>
#include <vector>

namespace megatex {

/// The cache's file: its schema, a connection for each concurrent user, and starting afresh after damage.
class CacheFile {
public:
    explicit CacheFile(const std::filesystem::path& folder);

    /// Runs `work` in a transaction. Returns false, and notes why, if that failed.
    bool use(bool writes, const std::function<void(Database&)>& work);

    void note(std::string problem);
    std::string problem() const;

    static bool exists(const std::filesystem::path& folder);
    static std::uint64_t remove(const std::filesystem::path& folder);

private:
    std::unique_ptr<Database> connect() const;
    void create();

    std::filesystem::path folder_;
    bool readOnly_ = false;
    mutable std::mutex mutex_;
    std::vector<std::unique_ptr<Database>> idle_;
    std::string problem_;
    /// Counts the files that this object has used; connections to an earlier one are closed.
    int generation_ = 0;
    bool usable_ = false;
};

} // namespace megatex
