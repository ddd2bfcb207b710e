// Calls that take derivatives: fragment stage only, in uniform control flow.

// A shader that writes feedback runs before the depth test unless told otherwise, so hidden images load.
#ifdef MEGA_EARLY_FRAGMENT_TESTS
layout(early_fragment_tests) in;
#endif

float megaScreenPixels(vec2 uv) {
    return megaPixelsAcross(vec2(megaTopPageWidth, megaTopPageHeight), dFdx(uv), dFdy(uv));
}

float megaScreenPixels(uint id, vec2 uv) {
    vec2 size = id < megaImageCount ? megaImageAt(id).size : vec2(megaTopPageWidth, megaTopPageHeight);
    return megaPixelsAcross(size, dFdx(uv), dFdy(uv));
}

vec4 megaTexture(uint id, vec2 uv) {
    return megaTextureGrad(id, uv, dFdx(uv), dFdy(uv));
}

vec4 megaTexture(uint id, ivec2 origin, vec2 offset) {
    return megaTextureGrad(id, origin, offset, dFdx(offset), dFdy(offset));
}

void megaRequestOnly(uint id, vec2 uv) {
    megaRequestGrad(id, uv, dFdx(uv), dFdy(uv));
}

vec4 megaSampleOnly(uint id, vec2 uv) {
    return megaSampleGrad(id, uv, dFdx(uv), dFdy(uv));
}
