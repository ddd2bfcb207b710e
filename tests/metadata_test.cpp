// Tables, sorting, filters and layouts through the command line.
#include "support/files.hpp"

namespace megatex::test {
namespace {

class Metadata : public ProgramTest {
protected:
    void SetUp() override {
        writeFile(folder / "in/a.jpg", jpegOf(solid({30, 20}, blue)));
        writeFile(folder / "in/b.jpg", jpegOf(solid({10, 20}, red)));
        writeFile(folder / "in/c.jpg", jpegOf(solid({20, 20}, green)));
        writeFile(folder / "pixplot.csv", "filename,category,tags,year,x,y\na.jpg,sea,cold|wet,1910,0,0\nb."
                                          "jpg,=fire(),hot,905,1,1\nc.jpg,sea,wet,,1,0\n");
    }

    /// The first letter of each listed file's name.
    std::string order(const std::string& arguments) {
        const Outcome outcome = megatex("info in " + arguments);
        std::string letters;
        for (std::size_t at = 0; (at = outcome.out.find("in/", at)) != std::string::npos; at += 3)
            letters += outcome.out[at + 3];
        return outcome.status == 0 ? letters : outcome.err;
    }

    /// The centre of the pixels that have a colour, and their count.
    static std::array<double, 3> blob(const Raster& picture, Pixel color) {
        std::array<double, 3> sum{};
        for (int y = 0; y < picture.size().height; ++y)
            for (int x = 0; x < picture.size().width; ++x)
                if (distance(picture.at(x, y), color) < 8)
                    sum = {sum[0] + x, sum[1] + y, sum[2] + 1};
        return {sum[0] / sum[2], sum[1] / sum[2], sum[2]};
    }
};

TEST_F(Metadata, BuiltInColumnsNeedNoTable) {
    run(folder, "touch -d 2001-01-01 in/c.jpg && touch -d 2002-01-01 in/a.jpg");
    EXPECT_EQ(order("--sort hue"), "bca");
    EXPECT_EQ(order("--sort height,brightness:desc"), "cba");
    EXPECT_EQ(order("--sort Date --filter 'width>10'"), "ca");
    EXPECT_TRUE(
        contains(order("--sort colour"), "name, folder, date, width, height, bytes, hue, brightness"));
}

TEST_F(Metadata, TablesOfOtherToolsAreReadUnchanged) {
    EXPECT_EQ(order("--metadata pixplot.csv --sort year"), "bac");
    EXPECT_EQ(order("--metadata pixplot.csv --filter tags=wet --filter 'year<2000'"), "a");
    EXPECT_EQ(order("--metadata pixplot.csv --search FIRE"), "b");
    writeFile(folder / "vikus.csv", "id,keywords,year\nc,\"x,y\",1\na,y,2\nc,z,3\nlost,z,4\n");
    writeFile(folder / "layout.csv", "id,x,y\na,5,0\nb,4,0\nc,3,0\n");
    EXPECT_EQ(order("--metadata vikus.csv --sort year"), "cacb");
    EXPECT_EQ(order("--metadata vikus.csv --metadata layout.csv --filter keywords=y --sort x"), "ca");
    const std::string said = megatex("info in --metadata vikus.csv").err;
    EXPECT_TRUE(contains(said, "1 of 4 rows name no file, such as 'lost'"));
    EXPECT_TRUE(contains(said, "1 of 3 files have no row"));
}

TEST_F(Metadata, AnExportHasEveryColumnAndRunsNoFormula) {
    EXPECT_EQ(order("--metadata pixplot.csv --filter name=b.jpg --export out.csv"), "b");
    EXPECT_TRUE(
        contains(readFile(folder / "out.csv"),
                 "path,filename,category,tags,year,x,y,name,folder,date,width,height,bytes,hue,brightness\r\n"
                 "in/b.jpg,b.jpg,'=fire(),hot,905,1,1,b.jpg,in,"));
    EXPECT_EQ(megatex("info in --metadata pixplot.csv --export pixplot.csv").status, 2);
}

TEST_F(Metadata, LayoutsPutImagesWhereTheirValuesSay) {
    const std::string common = "in --metadata pixplot.csv --size 240x160 --gap 0 ";
    const Raster rows = render("in --layout rows --size 240x80 --gap 0 --sort width");
    EXPECT_NEAR(blob(rows, red)[2], 40 * 80, 160);
    EXPECT_NEAR(blob(rows, blue)[0], 180, 1);

    const Raster scatter = render(common + "--xy x,y");
    EXPECT_NEAR(blob(scatter, green)[0] - blob(scatter, blue)[0],
                blob(scatter, green)[1] - blob(scatter, red)[1], 1);
    EXPECT_GT(blob(scatter, green)[0], blob(scatter, blue)[0] + 100);

    const Raster stacks = render(common + "--layout histogram --group category");
    EXPECT_LT(blob(stacks, red)[0], blob(stacks, blue)[0]);
    const Raster groups = render(common + "--group tags");
    EXPECT_NEAR(blob(groups, blue)[2] / blob(groups, green)[2], 2 * 2.0 / 3, 0.25)
        << "an image appears under each of its tags";
    EXPECT_GT(blob(groups, makePixel(225, 225, 228))[2], 0) << "the labels";
}

} // namespace
} // namespace megatex::test
