// For common/present on WebGL, which has no storage buffers. Only reads.

@group(0) @binding(1) var texels: texture_2d<u32>;

fn texel(at: vec2u) -> u32 {
    return textureLoad(texels, at, 0).x;
}
