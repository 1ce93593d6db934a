// For common/present: texels where common/paint left them. Only reads.

@group(0) @binding(1) var<storage, read> texels: array<u32>;

fn texel(at: vec2u) -> u32 {
    return texels[at.y * layer.texels.x + at.x];
}
