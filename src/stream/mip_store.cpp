#include "stream/mip_store.hpp"

#include <algorithm>

namespace megatex {

namespace {

class ChainFeeder final : public RowReceiver {
public:
    ChainFeeder(Size first, MipRange steps, std::function<void(double)> onRow, MipChain::RowSink sink)
        : first_(first), steps_(steps), onRow_(std::move(onRow)), sink_(std::move(sink)) {}

    void begin(Size size, Window window) override {
        checkImageSize(size);
        rows_ = size.height;
        chain_ = std::make_unique<MipChain>(size, window, first_, steps_, sink_);
    }

    void row(const Pixel* pixels) override {
        if (done_ == rows_)
            throw std::logic_error("the decoder gave more rows than it announced");
        chain_->push(pixels);
        onRow_(static_cast<double>(++done_) / rows_);
    }

    void run(Decoder& decoder, int sourceMip, Rect region) {
        decoder.decode(sourceMip, region, *this);
        if (done_ == 0 || done_ != rows_)
            throw std::logic_error("the decoder gave fewer rows than it announced");
    }

private:
    Size first_;
    MipRange steps_;
    std::function<void(double)> onRow_;
    MipChain::RowSink sink_;
    std::unique_ptr<MipChain> chain_;
    int rows_ = 0;
    int done_ = 0;
};

class MemoryStore final : public MipStore {
public:
    MemoryStore(int finest, std::vector<std::shared_ptr<const Raster>> mips)
        : finest_(finest), mips_(std::move(mips)) {}

    std::optional<Raster> read(int mip, Rect region) override {
        if (mip < finest_)
            return std::nullopt;
        return copyClamped(mips_.at(static_cast<std::size_t>(mip - finest_))->view(), region);
    }

    std::size_t memoryBytes() const override {
        std::size_t bytes = 0;
        for (const auto& mip : mips_)
            bytes += mip->pixels().size_bytes();
        return bytes;
    }

    std::shared_ptr<MipStore> withoutFinest() const override {
        if (mips_.size() < 2 || mips_[1]->size().longest() <= tileEdge)
            return nullptr;
        auto rest = std::make_shared<MemoryStore>(finest_ + 1, std::vector(mips_.begin() + 1, mips_.end()));
        rest->warning = warning;
        return rest;
    }

private:
    int finest_;
    std::vector<std::shared_ptr<const Raster>> mips_;
};

class InPlaceStore final : public MipStore {
public:
    explicit InPlaceStore(std::shared_ptr<Decoder> decoder) : decoder_(std::move(decoder)) {}

    std::optional<Raster> read(int mip, Rect region) override {
        Raster result(region.size);
        const auto sink = [&](int, int y, const Pixel* row) {
            std::copy_n(row, region.size.width, result.row(y));
        };
        ChainFeeder(region.size, {0, 0}, [](double) {}, sink).run(*decoder_, mip, region);
        return result;
    }

private:
    std::shared_ptr<Decoder> decoder_;
};

} // namespace

void streamMips(Decoder& decoder, int sourceMip, MipRange mips, const std::function<void(double)>& onRow,
                const std::function<void(int, int, const Pixel*)>& sink) {
    const Size size = mipSize(decoder.storedSize(), sourceMip);
    ChainFeeder(size, {mips.finest - sourceMip, mips.coarsest - sourceMip}, onRow,
                [&](int step, int y, const Pixel* row) { sink(sourceMip + step, y, row); })
        .run(decoder, sourceMip, {0, 0, size});
}

std::vector<Raster> decodeMips(Decoder& decoder, int sourceMip, MipRange mips,
                               const std::function<void(double)>& onRow) {
    std::vector<Raster> rasters;
    for (int mip = mips.finest; mip <= mips.coarsest; ++mip)
        rasters.emplace_back(mipSize(decoder.storedSize(), mip));
    streamMips(decoder, sourceMip, mips, onRow, [&](int mip, int y, const Pixel* row) {
        Raster& raster = rasters[static_cast<std::size_t>(mip - mips.finest)];
        std::copy_n(row, raster.size().width, raster.row(y));
    });
    return rasters;
}

std::shared_ptr<MipStore> storeInMemory(int finestMip, std::vector<Raster> mips) {
    std::vector<std::shared_ptr<const Raster>> shared(mips.size());
    std::ranges::transform(mips, shared.begin(),
                           [](Raster& mip) { return std::make_shared<Raster>(std::move(mip)); });
    return std::make_shared<MemoryStore>(finestMip, std::move(shared));
}

std::shared_ptr<MipStore> storeInPlace(std::shared_ptr<Decoder> decoder) {
    return std::make_shared<InPlaceStore>(std::move(decoder));
}

} // namespace megatex
