// Averages each block of sites into a texel, to the bit as in src/world/paint.rs.
// The model supplies `shade_at(place) -> u32` and `arrows_at(place) -> u32`.
//
// Writes: the texels whose last row is in this band. A block that goes on into the next band leaves its sums
// in `carried`. Bands run in order and use its two halves by turns, so no thread reads what another writes.
// A block that began on another device leaves its sums after those halves, for the host to finish.

@group(0) @binding(103) var<uniform> painting: Painting;
@group(0) @binding(104) var<storage, read> palette: array<u32>;
@group(0) @binding(105) var<storage, read_write> carried: array<vec4u>;
@group(0) @binding(106) var<storage, read_write> texels: array<u32>;

fn ramp_step(value: u32) -> u32 {
    let span = max(painting.high - painting.low, 1u);
    let shift = select(8u, 0u, span >> 24u == 0u);
    return ((clamp(value, painting.low, painting.high) - painting.low) >> shift) * 255u / (span >> shift);
}

// What a site shows close up, as `Arrows` in src/world/shading.rs has it.
const CLEARING: u32 = 1u;
const LARGEST_DISC: u32 = 29u;
const TOKEN: u32 = 0x20u;

fn disc(size: u32) -> u32 {
    return 2u + size;
}

fn pair_on_disc(first: u32, second: u32) -> u32 {
    return 0x80u | (second << 3u) | first;
}

fn one_arrow(direction: u32) -> u32 {
    return 0x40u | direction;
}

fn pair_of_arrows(first: u32, second: u32) -> u32 {
    return 0xC0u | (second << 3u) | first;
}

// As `Shading::DIRECT` in src/world/shading.rs has it, a high shade is a colour itself.
fn color_of_shade(shade: u32) -> u32 {
    let is_direct = shade >> 24u != 0u;
    return select(palette[select(shade, 0u, is_direct)], shade, is_direct);
}

// Squares stand in for light, so that a fine pattern keeps its brightness when averaged. The 1 counts samples.
fn light_of(color: u32) -> vec4u {
    let channels = (vec3u(color) >> vec3u(0u, 8u, 16u)) & vec3u(255u);
    return vec4u(channels * channels, 1u);
}

// Exact for squares of bytes: the half keeps rounding errors away from whole numbers.
fn whole_root(squares: vec3u) -> vec3u {
    return vec3u(sqrt(vec3f(squares) + 0.5));
}

@compute @workgroup_size(16, 16)
fn paint(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let top = max(painting.first_block.y, band.first_row / painting.block);
    let block = vec2u(painting.first_block.x, top) + 16u * group_in_pass(group) + thread.xy;
    let texel = block - painting.first_block;
    let start = block * painting.block;
    let end = min(start + painting.block, vec2u(world_width(), world_height()));
    let band_end = band.first_row + band.rows;
    if any(texel >= painting.blocks) || start.y >= band_end {
        return;
    }

    var light = vec4u(0u);
    var y = start.y;
    if start.y < band.first_row {
        light = carried[(band.index + 1u) % 2u * painting.blocks.x + texel.x];
        y += (band.first_row - start.y + painting.stride - 1u) / painting.stride * painting.stride;
    }
    for (; y < min(end.y, band_end); y += painting.stride) {
        for (var x = start.x; x < end.x; x += painting.stride) {
            light += light_of(color_of_shade(shade_at(vec2i(vec2u(x, y - band.first_row)))));
        }
    }
    if end.y > band_end {
        carried[band.index % 2u * painting.blocks.x + texel.x] = light;
        return;
    }

    if start.y < painting.first_row {
        carried[2u * painting.blocks.x + texel.x] = light;
        return;
    }

    let color = whole_root(light.rgb / light.a);
    var arrows = 0u;
    if painting.arrows != 0u {
        arrows = arrows_at(vec2i(vec2u(start.x, start.y - band.first_row)));
    }
    texels[texel.y * painting.blocks.x + texel.x] = color.r | (color.g << 8u) | (color.b << 16u) | (arrows << 24u);
}
