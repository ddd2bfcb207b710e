// Include this in any stage that only reads.
#ifndef MEGA_VERTEX_GLSL
#define MEGA_VERTEX_GLSL
#include "constants.glsl"
#include "declarations.glsl"
#include "entries.glsl"
#include "pyramid.glsl"
#include "filters.glsl"
#endif
