#include "stream/cache_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace megatex {

namespace fs = std::filesystem;

namespace {

/// The format's version is in the name, so releases with different formats never meet in one file.
constexpr const char* fileName = "pages-v1.sqlite";
constexpr int maxFreshStarts = 2;

constexpr const char* schema = R"(
    PRAGMA page_size = 8192;
    PRAGMA auto_vacuum = INCREMENTAL;
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS groups(id INTEGER PRIMARY KEY AUTOINCREMENT, name BLOB UNIQUE, used INTEGER);
    CREATE TABLE IF NOT EXISTS members(id INTEGER PRIMARY KEY, names BLOB);
    CREATE TABLE IF NOT EXISTS chunks(key INTEGER PRIMARY KEY, data BLOB);
    CREATE TABLE IF NOT EXISTS blobs(image INTEGER, number INTEGER, data BLOB, PRIMARY KEY(image, number));
)";

/// Keeps two processes from setting up or replacing the file at once, which SQLite reports as busy at once.
class FolderLock {
public:
    explicit FolderLock(const fs::path& folder)
        : descriptor_(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
        ::flock(descriptor_, LOCK_EX);
    }
    ~FolderLock() { ::close(descriptor_); }
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;

private:
    int descriptor_;
};

} // namespace

CacheFile::CacheFile(const fs::path& folder) {
    try {
        folder_ = fs::absolute(folder);
        if (fs::create_directories(folder_))
            fs::permissions(folder_, fs::perms::owner_all);
        readOnly_ = ::access(folder_.c_str(), W_OK) != 0;
        if (readOnly_)
            problem_ = "the folder is read-only";
        usable_ = readOnly_;
        if (!readOnly_)
            create();
    } catch (const fs::filesystem_error& error) {
        problem_ = error.code().message();
    }
}

void CacheFile::create() {
    const FolderLock lock(folder_);
    for (usable_ = false; !usable_ && generation_ <= maxFreshStarts;) {
        try {
            // SQLite gives its side files the same permissions.
            ::mknod((folder_ / fileName).c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0);
            std::unique_ptr<Database> database = connect();
            database->script(schema);
            idle_.push_back(std::move(database));
            usable_ = true;
        } catch (const DatabaseError& error) {
            problem_ = error.what();
            if (!error.damaged)
                return;
            remove(folder_);
            ++generation_;
        }
    }
}

std::unique_ptr<Database> CacheFile::connect() const {
    auto database = std::make_unique<Database>(folder_ / fileName, readOnly_);
    // Without syncing, a killed process loses nothing, and what a power cut damages is made again.
    database->script("PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF; PRAGMA cache_size = -512;"
                     "PRAGMA journal_size_limit = 16777216;");
    return database;
}

bool CacheFile::use(bool writes, const std::function<void(Database&)>& work) {
    std::unique_ptr<Database> database;
    std::unique_lock lock(mutex_);
    if (!usable_ || (writes && readOnly_))
        return false;
    const int generation = generation_;
    if (!idle_.empty()) {
        database = std::move(idle_.back());
        idle_.pop_back();
    }
    lock.unlock();
    try {
        if (!database)
            database = connect();
        database->transact(writes, [&] { work(*database); });
    } catch (const DatabaseError& error) {
        database.reset();
        lock.lock();
        problem_ = error.what();
        if (error.damaged && !readOnly_ && generation == generation_) {
            idle_.clear();
            remove(folder_);
            ++generation_;
            create();
        }
        return false;
    }
    lock.lock();
    if (generation == generation_)
        idle_.push_back(std::move(database));
    return true;
}

void CacheFile::note(std::string problem) {
    const std::scoped_lock lock(mutex_);
    problem_ = std::move(problem);
}

std::string CacheFile::problem() const {
    const std::scoped_lock lock(mutex_);
    return problem_;
}

bool CacheFile::exists(const fs::path& folder) {
    std::error_code error;
    return !folder.empty() && fs::exists(folder / fileName, error);
}

std::uint64_t CacheFile::remove(const fs::path& folder) {
    std::uint64_t removed = 0;
    for (const char* suffix : {"", "-wal", "-shm", "-journal"}) {
        const fs::path path = folder / (std::string(fileName) + suffix);
        std::error_code error;
        const std::uint64_t size = fs::file_size(path, error);
        if (fs::remove(path, error))
            removed += size;
    }
    return removed;
}

} // namespace megatex
