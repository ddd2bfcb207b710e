// A host with its own device and shaders: draws a folder of photographs on a sphere.
#include "../headless.hpp"

#include <megatex/photo.hpp>

#include <iostream>

#include "sphere_fragment.spv.h"
#include "sphere_vertex.spv.h"

using namespace megatex;

namespace {

void drawSphere(const std::string& folder, const std::string& output) {
    FileList files;
    files.add(folder);
    const headless::Gpu gpu;
    MegaTexture texture(gpu.host, std::make_shared<PhotoSource>(files),
                        {.imageCount = files.size(), .residency = {.crossfadeFrames = 0}});
    const headless::Canvas canvas(gpu, {768, 768});
    const auto pipeline = canvas.pipeline(sphere_vertex, sphere_fragment, texture.descriptorSetLayout());

    const std::uint32_t cards = std::max(files.size(), 150U);
    while (!texture.converged()) {
        std::uint64_t frame = 0;
        gpu.submit([&](VkCommandBuffer commands) {
            frame = texture.beginFrame(commands);
            canvas.begin(commands);
            pipeline.bind(commands, {texture.descriptorSet()}, cards);
            vkCmdDraw(commands, 4, cards, 0, 0);
            canvas.end(commands);
            texture.endFrame(commands);
        });
        texture.retire(frame);
        for (const Problem& problem : texture.takeProblems())
            std::cerr << "image " << problem.image << ": " << problem.message << '\n';
    }
    canvas.saveJpeg(output);
}

} // namespace

int main(int count, char** arguments) {
    try {
        if (count != 3)
            throw std::runtime_error("usage: megatex-sphere FOLDER OUTPUT.jpg");
        drawSphere(arguments[1], arguments[2]);
        return 0;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
