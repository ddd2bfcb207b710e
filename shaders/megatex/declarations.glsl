// What every stage reads. Define any of these macros first to choose the set, bindings and block names.
#ifndef MEGA_SET
#define MEGA_SET 0
#endif
#ifndef MEGA_ATLAS_BINDING
#define MEGA_ATLAS_BINDING 0
#endif
#ifndef MEGA_SHAPE_BINDING
#define MEGA_SHAPE_BINDING 1
#endif
#ifndef MEGA_PAGES_BINDING
#define MEGA_PAGES_BINDING 2
#endif
#ifndef MEGA_INDEX_BINDING
#define MEGA_INDEX_BINDING 3
#endif
#ifndef MEGA_FEEDBACK_BINDING
#define MEGA_FEEDBACK_BINDING 4
#endif
#ifndef MEGA_SHAPE_BLOCK
#define MEGA_SHAPE_BLOCK MegaShape
#endif
#ifndef MEGA_PAGES_BLOCK
#define MEGA_PAGES_BLOCK MegaPages
#endif
#ifndef MEGA_INDEX_BLOCK
#define MEGA_INDEX_BLOCK MegaIndex
#endif
#ifndef MEGA_FEEDBACK_BLOCK
#define MEGA_FEEDBACK_BLOCK MegaFeedback
#endif

layout(set = MEGA_SET, binding = MEGA_ATLAS_BINDING) uniform sampler2DArray megaAtlas;

layout(set = MEGA_SET, binding = MEGA_SHAPE_BINDING, std140) uniform MEGA_SHAPE_BLOCK {
    MEGA_SHAPE_FIELDS
};

layout(set = MEGA_SET, binding = MEGA_PAGES_BINDING, std430) restrict readonly buffer MEGA_PAGES_BLOCK {
    uvec4 megaPages[];
};

layout(set = MEGA_SET, binding = MEGA_INDEX_BINDING, std430) restrict readonly buffer MEGA_INDEX_BLOCK {
    // Image and missing fade, key, address, the parent tile's address.
    uvec4 megaTiles[1u << megaTileTableBits];
    uint megaRows[];
};
