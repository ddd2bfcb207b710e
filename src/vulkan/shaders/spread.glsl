// This invocation's pixel, with the rows of workgroups shuffled. A software device gives each core one run of
// rows, and the sky or an empty last row of images would leave some idle. Include it after the local size.
ivec2 spreadPixel() {
    // A prime above any number of rows, so that each is taken once.
    uint row = gl_WorkGroupID.y * 8191u % gl_NumWorkGroups.y;
    return ivec2(gl_GlobalInvocationID.x, row * gl_WorkGroupSize.y + gl_LocalInvocationID.y);
}
