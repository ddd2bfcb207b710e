#include "support/basics.hpp"
#include "table/column.hpp"
#include "table/join.hpp"

#include <cmath>
#include <numeric>

namespace megatex::test {
namespace {

using namespace table;
using Cells = std::vector<std::string>;

Cells cellsOf(const TextTable& table) {
    Cells cells = table.header();
    for (std::uint32_t row = 0; row < table.rowCount(); ++row)
        for (std::size_t column = 0; column < table.header().size(); ++column)
            cells.emplace_back(table.cell(row, column));
    return cells;
}

Column columnOf(const Cells& cells, const std::string& name = "c", bool decimalCommas = false) {
    return {name, static_cast<std::uint32_t>(cells.size()), [cells](std::uint32_t row) { return cells[row]; },
            decimalCommas};
}

Cells sorted(const Cells& cells, bool descending = false) {
    const Column column = columnOf(cells);
    std::vector<std::uint32_t> rows(cells.size());
    std::iota(rows.begin(), rows.end(), 0U);
    sortRows(rows, std::array{SortKey{&column, descending}});
    Cells result;
    for (const std::uint32_t row : rows)
        result.push_back(cells[row]);
    return result;
}

/// A 1 for each cell that passes.
std::string passing(const Column& column, std::uint32_t rows, const char* relation,
                    const std::string& value) {
    std::string marks;
    for (std::uint32_t row = 0; row < rows; ++row)
        marks += column.test(relation, value)(row) ? '1' : '0';
    return marks;
}

TEST(TextTable, ReadsTheSameHoweverItWasSaved) {
    const Cells expected{"filename", "note", "é.jpg", "a, \"b\"\nc", "b.jpg", ""};
    const std::string clean = "filename,note\né.jpg,\"a, \"\"b\"\"\nc\"\nb.jpg,\n";
    std::string wide = "\xff\xfe";
    for (const char c : std::string("filename\tnote\r\n\xe9.jpg\t\"a, \"\"b\"\"\nc\"\r\nb.jpg\t"))
        wide.append({c, '\0'});
    for (const std::string& bytes :
         {clean, "\xef\xbb\xbf" + clean, wide, "My scans\nMarch,\n\n" + clean + ",\n\n",
          std::string("sep=;\nfilename ; note\r é.jpg;\"a, \"\"b\"\"\nc\"\rb.jpg")})
        EXPECT_EQ(cellsOf(TextTable("t", bytes)), expected) << bytes;
    EXPECT_EQ(cellsOf(TextTable("t", "id\n\xe9\x80\n", "windows-1252")), (Cells{"id", "é€"}));
    EXPECT_EQ(TextTable("t", "Year\tFILENAME\r1900\ta.jpg\r").keyColumn(), 1U);
}

TEST(TextTable, WhatCannotBeReadIsNamed) {
    EXPECT_TRUE(contains(errorOf([] { TextTable("t.csv", "id\na\n\xe9\n"); }),
                         "t.csv: line 3 is not in the UTF-8 encoding"));
    EXPECT_TRUE(contains(errorOf([] { TextTable("t", "id,a\n1,2\n3,4,5\n"); }), "row 3 has more cells"));
    EXPECT_TRUE(contains(errorOf([] { TextTable("t", "id,a\n1,\"2\n3,4\n"); }), "never closed"));
    EXPECT_TRUE(contains(errorOf([] { TextTable("t", "\n\n"); }), "empty"));
}

TEST(TextTable, ExportedCellsReadBackAndStayText) {
    EXPECT_EQ(csvField("=SUM(A1)"), "'=SUM(A1)");
    EXPECT_EQ(csvField("-2+3"), "'-2+3");
    EXPECT_EQ(csvField("-2.5"), "-2.5");
    forSeeds(300, [](Random& random) {
        std::string text = "a";
        for (int i = random.between(0, 8); i > 0; --i)
            text += ",;\"\n\r\t |x"[random.between(0, 8)];
        text += 'z';
        EXPECT_EQ(cellsOf(TextTable("t", "id,note\n1," + csvField(text) + "\n")),
                  (Cells{"id", "note", "1", text}));
    });
}

TEST(TextTable, AnyBytesGiveATableOrAnError) {
    int tables = 0;
    forSeeds(2000, [&](Random& random) {
        std::string bytes;
        for (int i = random.between(0, 40); i > 0; --i)
            bytes += "id,;\t\"\n\r 0129.-:/é"[random.between(0, 18)];
        errorOf([&] {
            const Cells cells = cellsOf(TextTable("t", bytes));
            tables += sorted(cells).size() == cells.size() ? 1 : -9999;
        });
    });
    EXPECT_GT(tables, 100);
}

TEST(Column, NumbersDatesAndTextSortAsSuchWithEmptyCellsLast) {
    EXPECT_EQ(sorted({"10", "", "9.5", "-1e3", "N/A", "1,200.5"}),
              (Cells{"-1e3", "9.5", "10", "1,200.5", "", "N/A"}));
    EXPECT_EQ(sorted({"2", "", "10,5"}, true), (Cells{"10,5", "2", ""}));
    EXPECT_EQ(sorted({"13/01/2020", "02/03/2019", "2019-03-01 11:00 pm"}),
              (Cells{"2019-03-01 11:00 pm", "02/03/2019", "13/01/2020"}));
    EXPECT_EQ(sorted({"01.02.2020", "02.01.2020"}), (Cells{"02.01.2020", "01.02.2020"}));
    EXPECT_EQ(sorted({"2024-01-01T05:00:00Z", "2024-01-01T10:00:00+09:00"})[0], "2024-01-01T10:00:00+09:00");
    EXPECT_EQ(sorted({"inf", "-2", "-10"}), (Cells{"-10", "-2", "inf"}));
    EXPECT_EQ(sorted({"9007199254740993", "9007199254740992"})[0], "9007199254740992");
    EXPECT_EQ(sorted({"f", "b10", "é", "B9"}), (Cells{"B9", "b10", "é", "f"}));
}

TEST(Column, TextSortsInNaturalOrderWhateverItShares) {
    forSeeds(100, [](Random& random) {
        Cells cells(30, random.oneIn(2) ? "shared x" : "x");
        for (std::string& cell : cells)
            for (int i = random.between(0, 12); i > 0; --i)
                cell += "a0019"[random.between(0, 4)];
        Cells expected = cells;
        std::ranges::stable_sort(expected, {}, naturalKey);
        EXPECT_EQ(sorted(cells), expected);
    });
}

TEST(Column, AmbiguousValuesAreNotGuessed) {
    EXPECT_TRUE(contains(errorOf([] { columnOf({"1,234", "5"}); }), "'1,234' could be"));
    EXPECT_TRUE(contains(errorOf([] { columnOf({"01/02/2024"}); }), "YYYY-MM-DD"));
    EXPECT_EQ(columnOf({"1,234"}, "c", true).numbers()[0], 1.234);
    EXPECT_TRUE(contains(errorOf([] { columnOf({"1900", "c. 1890"}).test(">", "1800"); }), "'c. 1890'"));
}

TEST(Column, FiltersCompareByKind) {
    EXPECT_EQ(passing(columnOf({"9", "10", "", "10.0"}), 4, "=", "10"), "0101");
    EXPECT_EQ(passing(columnOf({"9", "10", "", "11"}), 4, "<", "10"), "1000");
    EXPECT_EQ(passing(columnOf({"9", "10", "", "11"}), 4, "=", ""), "0010");
    const Column dates = columnOf({"2019-12-31", "2020-06-01 10:00", "2021-01-01"});
    EXPECT_EQ(passing(dates, 3, "=", "2020"), "010");
    EXPECT_EQ(passing(dates, 3, ">", "2020-06-01"), "001");
    EXPECT_EQ(passing(columnOf({"cat|E\xcc\x81té", "été x", "dog"}, "Tags"), 3, "=", "été"), "100");
}

TEST(Column, DatesReadBackAsWritten) {
    forSeeds(200, [](Random& random) {
        const double seconds = std::floor(random.real(-2e10, 2e10));
        EXPECT_EQ(parseDate(formatDate(seconds)).value_or(Date()).first, seconds);
    });
}

TEST(Join, MatchesByPathThenNameThenStem) {
    const TempFolder folder;
    for (const char* name : {"a.jpg", "e\xcc\x81.jpg", "only.PNG", "sub/a.jpg", "sub/b.jpg", "two/b.jpg",
                             "two/c.1.jpg", "two/lonely.jpg"})
        writeFile(folder / name, "");
    FileList files;
    files.add(folder.path());
    const TextTable table("t", "id,n\na.jpg,0\nsub\\a.jpg,1\nb.jpg,2\né.jpg,3\nONLY,4\nC:/old/two/"
                               "b.jpg,5\nc.1,6\nmissing.jpg,7\n./a.jpg,8\n");
    const Join join = joinRows(table, files, std::array{folder.path().string()});
    EXPECT_EQ(join.rows, (std::vector<std::uint32_t>{0, 8, 3, 4, 1, 5, 6}));
    EXPECT_EQ(join.starts, (std::vector<std::uint32_t>{0, 2, 3, 4, 5, 5, 6, 7, 7}));
    EXPECT_EQ(join.ambiguous, std::vector<std::uint32_t>{2});
    EXPECT_EQ(join.unmatched, std::vector<std::uint32_t>{7});
    EXPECT_EQ(join.filesWithoutRow, 2U);
}

} // namespace
} // namespace megatex::test
