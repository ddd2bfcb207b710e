#include "support/sources.hpp"

#include <megatex/cache.hpp>

#include <csignal>
#include <thread>

#include <sys/resource.h>
#include <sys/wait.h>

namespace megatex::test {
namespace {

namespace fs = std::filesystem;

PageRequest requestFor(std::uint32_t image, int first = 0, int last = 3) {
    return {image, standardLadder, first, last};
}

class CacheTest : public testing::Test {
protected:
    std::uint32_t groupIn(Cache& cache, const std::string& name = "/photos") {
        std::array groups{Cache::Group{name, {"a"}}};
        cache.assign(groups);
        return groups[0].id;
    }

    void fill(Cache& cache, std::uint32_t group, std::uint32_t first, std::uint32_t count) {
        for (std::uint32_t image = first; image < first + count; ++image)
            cache.write({group, image, 7}, PageFormat::rgba8, source.loadPages(requestFor(image)));
    }

    /// How many of the images are served. Any that is served must be right.
    int hits(Cache& cache, std::uint32_t group, std::uint32_t count, std::uint64_t stamp = 7) {
        std::vector<Cache::Lookup> lookups(count);
        for (std::uint32_t image = 0; image < count; ++image)
            lookups[image] = {{group, image, stamp}, requestFor(image)};
        cache.read(lookups);
        return static_cast<int>(std::ranges::count_if(lookups, [&](const Cache::Lookup& lookup) {
            EXPECT_TRUE(!lookup.pages || lookup.pages->bytes == source.loadPages(lookup.request).bytes);
            return lookup.pages.has_value();
        }));
    }

    /// Runs `work` in another process.
    static pid_t inChild(const std::function<bool()>& work) {
        const pid_t child = fork();
        if (child == 0)
            std::_Exit(work() ? 0 : 1);
        return child;
    }

    static bool succeeded(pid_t child) {
        int status = 0;
        return waitpid(child, &status, 0) == child && status == 0;
    }

    TempFolder temp;
    std::string folder = temp / "cache";
    std::string file = folder + "/pages-v1.sqlite";
    LabelledSource source{{500, 375}};
};

TEST_F(CacheTest, ServesWhatWasWrittenBeforeAndAfterReopening) {
    {
        Cache cache(folder);
        fill(cache, groupIn(cache), 0, 300);
        EXPECT_EQ(hits(cache, groupIn(cache), 400), 300);
    }
    Cache cache(folder);
    EXPECT_EQ(hits(cache, groupIn(cache), 400), 300);
    EXPECT_EQ(hits(cache, groupIn(cache), 400, 8), 0);
    EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
    EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
    EXPECT_EQ(cache.list().at(0).images, 300U);
}

TEST_F(CacheTest, AnyLadderReadsTheSameMips) {
    Cache cache(folder);
    const std::uint32_t group = groupIn(cache);
    forSeeds(100, [&](Random& random) {
        LabelledSource sized(random.size(256));
        const CacheKey key{group, static_cast<std::uint32_t>(random.between(0, 600)),
                           static_cast<std::uint64_t>(random.between(1, 1 << 30))};
        cache.write(key, PageFormat::rgba8, sized.loadPages(requestFor(0, 0, 6)));
        const Ladder ladder{random.size(300), random.between(1, 10)};
        const int last = std::min(random.between(0, ladder.levels - 1), ladder.nativeLevel(sized.sizeOf(0)));
        std::array lookups{Cache::Lookup{key, {0, ladder, random.between(0, last), last}}};
        cache.read(lookups);
        const Pages pages = lookups[0].pages.value_or(Pages());
        ASSERT_TRUE(pages.satisfies(lookups[0].request));
        const int mip = lookups[0].request.mipsFor(pages.size).finest;
        EXPECT_EQ(viewOf(pages, mip).at(0, 0), LabelledSource::label(0, std::min(mip, lastMip(pages.size))));
    });
}

TEST_F(CacheTest, NumbersStayWhenNamesComeAndGo) {
    const auto number = [&](std::vector<std::string_view> names) {
        std::array groups{Cache::Group{"/photos", std::move(names)}};
        Cache(folder).assign(groups);
        return groups[0].indices;
    };
    EXPECT_EQ(number({"a", "c", "d"}), (std::vector<std::uint32_t>{0, 1, 2}));
    EXPECT_EQ(number({"a", "b", "d"}), (std::vector<std::uint32_t>{0, 3, 2}));
    EXPECT_EQ(number({"b", "c"}), (std::vector<std::uint32_t>{3, 1}));
}

TEST_F(CacheTest, DamageIsNeverShownAndIsRebuilt) {
    {
        Cache cache(folder);
        fill(cache, groupIn(cache), 0, 20);
    }
    const std::string whole = readFile(file);
    forSeeds(60, [&](Random& random) {
        Cache::clear(folder);
        std::string bytes = whole.substr(
            0, random.oneIn(5) ? random.between(1, static_cast<int>(whole.size())) : whole.size());
        // Half of the damage goes to the start of a page, where SQLite keeps its own structure.
        for (int i = random.between(1, 12); i > 0; --i) {
            const int at = random.between(0, static_cast<int>(bytes.size()) - 1);
            bytes[random.oneIn(2) ? at : std::min(at / 8192 * 8192 + at % 120, at)] =
                static_cast<char>(random.between(0, 255));
        }
        writeFile(file, bytes);
        for (int run = 0; run < 3; ++run) {
            Cache cache(folder);
            const std::uint32_t group = groupIn(cache);
            if (hits(cache, group, 20) == 20)
                return;
            fill(cache, group, 0, 20);
        }
        ADD_FAILURE() << "the cache did not recover: " << Cache(folder).problem();
    });
}

TEST_F(CacheTest, SurvivesBeingKilled) {
    forSeeds(6, [&](Random& random) {
        const pid_t child = inChild([&] {
            Cache cache(folder);
            for (std::uint32_t first = 0; cache.flush(); first = (first + 10) % 200)
                fill(cache, groupIn(cache), first, 10);
            return false;
        });
        std::this_thread::sleep_for(std::chrono::milliseconds(random.between(1, 60)));
        kill(child, SIGKILL);
        succeeded(child);
        Cache cache(folder);
        hits(cache, groupIn(cache), 200);
        fill(cache, groupIn(cache), 0, 5);
        EXPECT_TRUE(cache.flush()) << cache.problem();
    });
}

TEST_F(CacheTest, TwoProcessesShareIt) {
    const auto writer = [&](std::uint32_t parity) {
        return inChild([&, parity] {
            Cache cache(folder);
            for (std::uint32_t image = parity; image < 60 && cache.flush(); image += 2)
                fill(cache, groupIn(cache), image, 1);
            return cache.flush();
        });
    };
    for (const pid_t child : {writer(0), writer(1)})
        EXPECT_TRUE(succeeded(child));
    Cache cache(folder);
    EXPECT_EQ(hits(cache, groupIn(cache), 60), 60);
}

TEST_F(CacheTest, AFullDiskLosesNothingStored) {
    {
        Cache cache(folder);
        fill(cache, groupIn(cache), 0, 10);
    }
    EXPECT_TRUE(succeeded(inChild([&] {
        std::signal(SIGXFSZ, SIG_IGN);
        const rlimit limit{200'000, 200'000};
        setrlimit(RLIMIT_FSIZE, &limit);
        Cache cache(folder);
        fill(cache, groupIn(cache), 10, 500);
        return !cache.flush() && !cache.problem().empty() && hits(cache, groupIn(cache), 10) == 10;
    })));
    Cache cache(folder);
    EXPECT_EQ(hits(cache, groupIn(cache), 10), 10);
}

TEST_F(CacheTest, AReadOnlyFolderIsStillRead) {
    {
        Cache cache(folder);
        fill(cache, groupIn(cache), 0, 10);
    }
    shell("chmod -R a+rX,a-w " + temp.path().string());
    EXPECT_TRUE(succeeded(inChild([&] {
        // Permissions do not bind root.
        constexpr uid_t nobody = 65534;
        if (geteuid() == 0 && setuid(nobody) != 0)
            return false;
        Cache cache(folder);
        fill(cache, groupIn(cache), 10, 1);
        return !cache.flush() && hits(cache, groupIn(cache), 11) == 10;
    })));
    shell("chmod -R u+w " + temp.path().string());
}

TEST_F(CacheTest, TheLimitEvictsTheOldestGroup) {
    constexpr std::uint64_t limit = 1'200'000;
    for (const char* name : {"/first", "/second", "/third"}) {
        Cache cache(folder, limit);
        fill(cache, groupIn(cache, name), 0, 100);
        EXPECT_TRUE(cache.flush());
    }
    EXPECT_LE(fs::file_size(file), limit);
    Cache cache(folder, limit);
    EXPECT_EQ(hits(cache, groupIn(cache, "/third"), 100), 100);
    EXPECT_EQ(hits(cache, groupIn(cache, "/first"), 100), 0);
}

TEST_F(CacheTest, ClearRemovesOnlyItsOwnFiles) {
    Cache(folder).flush();
    writeFile(folder + "/mine.txt", "kept");
    EXPECT_GT(Cache::clear(folder), 0U);
    EXPECT_FALSE(Cache::exists(folder));
    EXPECT_EQ(readFile(folder + "/mine.txt"), "kept");
}

} // namespace
} // namespace megatex::test
