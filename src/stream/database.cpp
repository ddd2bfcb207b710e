#include "stream/database.hpp"

#include <sqlite3.h>

namespace megatex {

namespace {

constexpr int busyMilliseconds = 20'000;

void check(int result, sqlite3* database) {
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE)
        return;
    // Our SQL is fixed, so a plain error means that the schema is not what we wrote.
    throw DatabaseError(sqlite3_errmsg(database),
                        result == SQLITE_CORRUPT || result == SQLITE_NOTADB || result == SQLITE_ERROR);
}

/// A file on read-only storage cannot have the side files that sharing needs, and only a URI can say so.
std::string immutableUri(const std::string& path) {
    std::string uri = "file:";
    for (const char c : path)
        uri += c == '%' ? "%25" : c == '?' ? "%3f" : c == '#' ? "%23" : std::string(1, c);
    return uri + "?immutable=1";
}

} // namespace

void Query::Reset::operator()(sqlite3_stmt* statement) const {
    sqlite3_reset(statement);
}

void Query::bind(int position, std::int64_t value) {
    sqlite3_bind_int64(statement_.get(), position, value);
}

void Query::bind(int position, std::span<const std::byte> value) {
    // A null pointer would bind NULL, not an empty blob.
    const void* data = value.empty() ? static_cast<const void*>("") : value.data();
    check(sqlite3_bind_blob64(statement_.get(), position, data, value.size(), SQLITE_STATIC),
          sqlite3_db_handle(statement_.get()));
}

bool Query::next() {
    const int result = sqlite3_step(statement_.get());
    check(result, sqlite3_db_handle(statement_.get()));
    return result == SQLITE_ROW;
}

std::int64_t Query::number(int column) const {
    return sqlite3_column_int64(statement_.get(), column);
}

std::span<const std::byte> Query::bytes(int column) const {
    const auto* data = static_cast<const std::byte*>(sqlite3_column_blob(statement_.get(), column));
    return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Database::Close::operator()(sqlite3* database) const {
    sqlite3_close(database);
}

void Database::Close::operator()(sqlite3_stmt* statement) const {
    sqlite3_finalize(statement);
}

Database::Database(const std::string& path, bool readOnly) {
    sqlite3* database = nullptr;
    const int mode = readOnly ? SQLITE_OPEN_READONLY | SQLITE_OPEN_URI : SQLITE_OPEN_READWRITE;
    const int result = sqlite3_open_v2((readOnly ? immutableUri(path) : path).c_str(), &database,
                                       mode | SQLITE_OPEN_NOMUTEX, nullptr);
    database_.reset(database);
    check(result, database);
    sqlite3_busy_timeout(database, busyMilliseconds);
}

sqlite3_stmt* Database::prepare(const char* sql) {
    auto& statement = statements_[sql];
    if (!statement) {
        sqlite3_stmt* prepared = nullptr;
        check(sqlite3_prepare_v3(database_.get(), sql, -1, SQLITE_PREPARE_PERSISTENT, &prepared, nullptr),
              database_.get());
        statement.reset(prepared);
    }
    return statement.get();
}

void Database::script(const char* sql) {
    check(sqlite3_exec(database_.get(), sql, nullptr, nullptr, nullptr), database_.get());
}

void Database::rollBack() noexcept {
    // After some errors SQLite has rolled back already, and this fails harmlessly.
    sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

} // namespace megatex
