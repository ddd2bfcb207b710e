#version 450
#extension GL_GOOGLE_include_directive : require
// Applies a plan's table writes, an invocation for each word. A record is an index and then its words.
#include "megatex/constants.glsl"

layout(local_size_x = megaGroupSize) in;

layout(set = 0, binding = 0, std430) restrict readonly buffer Staged {
    uint staged[];
};
layout(set = 1, binding = 0, std430) restrict writeonly buffer Pages {
    uint pages[];
};
layout(set = 1, binding = 1, std430) restrict writeonly buffer Index {
    uint index[];
};

layout(push_constant) uniform Push {
    uint stagedWords;
    uint pagesWords; // of a record, for each of the two buffers
    uint indexWords;
    uint indexStart;
};

void main() {
    uint at = gl_GlobalInvocationID.x;
    uint word = at % (1u + pagesWords + indexWords);
    if (at >= stagedWords || word == 0u)
        return;
    uint target = staged[at - word];
    word -= 1u;
    if (word < pagesWords)
        pages[target * pagesWords + word] = staged[at];
    else
        index[indexStart + target * indexWords + word - pagesWords] = staged[at];
}
