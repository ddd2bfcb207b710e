// Include this in fragment shaders.
#ifndef MEGA_ALL_GLSL
#define MEGA_ALL_GLSL
#include "compute.glsl"
#include "derivatives.glsl"
#endif
