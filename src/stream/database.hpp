// Small owners for SQLite's handles. Every failure is a DatabaseError.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>

struct sqlite3;
struct sqlite3_stmt;

namespace megatex {

struct DatabaseError : std::runtime_error {
    DatabaseError(const std::string& message, bool fileIsDamaged)
        : std::runtime_error(message), damaged(fileIsDamaged) {}
    bool damaged;
};

/// One run of a prepared statement. Bound and returned bytes are borrowed.
class Query {
public:
    explicit Query(sqlite3_stmt* statement) : statement_(statement) {}

    void bind(int position, std::int64_t value);
    void bind(int position, std::span<const std::byte> value);
    /// Whether there is another row.
    bool next();
    std::int64_t number(int column) const;
    std::span<const std::byte> bytes(int column) const;

private:
    struct Reset {
        void operator()(sqlite3_stmt* statement) const;
    };
    std::unique_ptr<sqlite3_stmt, Reset> statement_;
};

/// A connection, for one thread at a time.
class Database {
public:
    Database(const std::string& path, bool readOnly);

    /// `sql` is a string literal: statements are kept by its address.
    template <typename... Values>
    Query query(const char* sql, const Values&... values) {
        Query result(prepare(sql));
        [[maybe_unused]] int position = 0;
        (result.bind(++position, values), ...);
        return result;
    }

    template <typename... Values>
    void run(const char* sql, const Values&... values) {
        query(sql, values...).next();
    }

    /// The first column of the first row, or 0.
    template <typename... Values>
    std::int64_t number(const char* sql, const Values&... values) {
        Query rows = query(sql, values...);
        return rows.next() ? rows.number(0) : 0;
    }

    void script(const char* sql);

    /// Rolls back if `work` throws.
    template <typename Work>
    void transact(bool writes, Work work) {
        run(writes ? "BEGIN IMMEDIATE" : "BEGIN");
        try {
            work();
            run("COMMIT");
        } catch (...) {
            rollBack();
            throw;
        }
    }

private:
    struct Close {
        void operator()(sqlite3* database) const;
        void operator()(sqlite3_stmt* statement) const;
    };

    sqlite3_stmt* prepare(const char* sql);
    void rollBack() noexcept;

    std::unique_ptr<sqlite3, Close> database_;
    std::map<const char*, std::unique_ptr<sqlite3_stmt, Close>> statements_;
};

} // namespace megatex
