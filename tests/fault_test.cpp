// The library on a device that fails.
#include "support/faulty_driver.hpp"
#include "support/gpu.hpp"

#include <thread>

namespace megatex::test {
namespace {

constexpr Size large{700, 500};

class Fault : public testing::Test {
protected:
    void SetUp() override { context(); }

    void TearDown() override {
        faults().allocationsToFailure = faults().submissionsToLoss = 0;
        faults().lost = false;
        EXPECT_EQ(faults().allocations, 0);
        EXPECT_EQ(source.use_count(), 1);
    }

    /// Runs `attempt` with its first allocation failing, then its second, and so on until it has no more.
    /// `attempt` calls failing() around what is under test. Returns how many there were.
    int forEachAllocation(const std::function<void()>& attempt) {
        for (nth_ = 1; !HasFailure(); ++nth_) {
            SCOPED_TRACE("allocation " + std::to_string(nth_));
            attempt();
            if (!reached_)
                break;
        }
        return nth_ - 1;
    }

    void failing(const std::function<void()>& work) {
        faults().allocationsToFailure = nth_;
        const std::string error = errorOf(work);
        reached_ = faults().allocationsToFailure.exchange(0) <= 0;
        EXPECT_TRUE(reached_ ? contains(error, "the GPU is out of memory; lower the memory budget")
                             : testing::AssertionResult(error.empty()) << error);
    }

    static MegaTextureConfig smallConfig() {
        MegaTextureConfig config = exactConfig(2);
        config.memoryBytes = 6U << 20U;
        config.sizes.common = {64, 64};
        return config;
    }

    std::shared_ptr<LabelledSource> source = std::make_shared<LabelledSource>(Size{64, 64});

private:
    int nth_ = 0;
    bool reached_ = false;
};

TEST_F(Fault, OutOfMemoryInSetUpIsNamedAndLeaksNothing) {
    const int allocations = forEachAllocation([&] {
        failing([&] { MegaTexture(context().host(), source, smallConfig()); });
        EXPECT_EQ(faults().allocations, 0);
    });
    EXPECT_GT(allocations, 50);
}

TEST_F(Fault, OutOfMemoryInAFrameLosesNothing) {
    source->sizeOf = [](std::uint32_t) { return large; };
    MegaTextureConfig config = exactConfig(2);
    config.memoryBytes = 8U << 20U;
    const std::vector tiles{Quad::at(1, -200, -200, large.width, large.height)};
    const int allocations = forEachAllocation([&] {
        QuadHost host(source, config);
        failing([&] { host.converge(tiles); });
        // The host may change images before it tries again.
        host.texture.replace(0);
        EXPECT_EQ(distance(host.converge(tiles), solid({64, 64}, LabelledSource::label(1, 0)).view()), 0);
        EXPECT_EQ(host.converge({Quad::at(0, 0, 0, 175, 125)}).at(9, 9), LabelledSource::label(0, 2));
    });
    EXPECT_GE(allocations, 18);
}

TEST_F(Fault, OutOfMemoryWhileGrowingKeepsTheOldAtlas) {
    QuadHost host(source, smallConfig());
    host.converge(1);
    const int allocations = forEachAllocation([&] {
        const std::int64_t before = faults().bytes;
        failing([&] { host.texture.add(100); });
        if (host.texture.imageCount() > 2)
            return;
        EXPECT_EQ(faults().bytes, before);
        EXPECT_EQ(host.draw({Quad::at(1, 0, 0, 64, 64)}).at(9, 9), LabelledSource::label(1, 0));
    });
    EXPECT_GT(allocations, 50);
    EXPECT_EQ(host.converge(101).at(9, 9), LabelledSource::label(101, 0));
}

TEST_F(Fault, ALostDeviceIsNamedAndItsFeedbackDoesNoHarm) {
    source->sizeOf = [](std::uint32_t) { return large; };
    const std::vector tiles{Quad::at(1, -200, -200, large.width, large.height)};
    for (int submission = 1; submission <= 3; ++submission) {
        faults().lost = false;
        QuadHost host(source, exactConfig(500));
        faults().submissionsToLoss = submission;
        EXPECT_TRUE(contains(errorOf([&] { host.converge(tiles); }), "the GPU was lost"));
        // A host that does not look at its fence's result hands over noise.
        host.texture.retire(host.frame);
        EXPECT_TRUE(contains(errorOf([&] { host.draw(tiles); }), "the GPU was lost"));
        EXPECT_TRUE(host.texture.takeProblems().empty());
    }
}

/// Every load lasts until it is cancelled.
class EndlessSource final : public LabelledSource {
public:
    EndlessSource() : LabelledSource({}) {}

    Pages loadPages(const PageRequest& request) override {
        ++started;
        while (!request.cancel.cancelled())
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        ++ended;
        throw std::runtime_error("cancelled");
    }

    std::atomic<int> started = 0;
    std::atomic<int> ended = 0;
};

TEST_F(Fault, DestructionEndsTheLoadsOfEveryAtlas) {
    const auto endless = std::make_shared<EndlessSource>();
    MegaTextureConfig config = smallConfig();
    config.loader.threads = 2;
    {
        QuadHost host(endless, config);
        // No frame retires, so the first atlas outlives the growth.
        host.lag = 1U << 30U;
        for (const std::uint32_t more : {0, 100}) {
            host.texture.add(more);
            for (const int before = endless->started; endless->started == before;)
                host.draw({Quad::at(0, 0, 0, 64, 64)});
        }
        EXPECT_EQ(endless->ended, 0);
    }
    EXPECT_EQ(endless->ended, endless->started);
    EXPECT_EQ(endless.use_count(), 1);
}

} // namespace
} // namespace megatex::test
