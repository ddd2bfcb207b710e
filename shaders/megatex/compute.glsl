// Include this in compute shaders: everything but the calls that take derivatives.
#ifndef MEGA_COMPUTE_GLSL
#define MEGA_COMPUTE_GLSL
#include "vertex.glsl"
#include "requests.glsl"
#endif
