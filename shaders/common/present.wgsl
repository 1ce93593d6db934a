// Draws texels to the screen. Kept light: averaging many sites has been done in common/paint.
// Only reads. Needs `texel`, from common/texels_in_buffer or common/texels_in_texture.
//
// What a whole layer shares is a constant, and not a branch on `layer`, for which Mesa 22's lavapipe would compile this
// again in each frame, and leak each copy.

@group(0) @binding(0) var<uniform> layer: Layer;

@vertex
fn cover_screen(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

fn texel_at(position: vec2f) -> u32 {
    return texel(min(vec2u(max(position, vec2f(0.0))), layer.texels - 1u));
}

fn light_at(position: vec2f) -> vec3f {
    let color = unpack4x8unorm(texel_at(position)).rgb;
    return color * color;
}

// The mean over a square, weighted by area, so that nothing flickers as the picture slides under the pixels.
// The square is at most two texels wide, so it meets at most three in each direction.
fn mean_color(centre: vec2f) -> vec3f {
    let low = centre - 0.5 * layer.footprint;
    let first = floor(low);
    let near = min((first + 1.0 - low) / layer.footprint, vec2f(1.0));
    let far = max((low + layer.footprint - first - 2.0) / layer.footprint, vec2f(0.0));
    let across = vec3f(near.x, 1.0 - near.x - far.x, far.x);
    let down = vec3f(near.y, 1.0 - near.y - far.y, far.y);
    return sqrt(max(
        down.x * light_across(first, across)
            + down.y * light_across(first + vec2f(0.0, 1.0), across)
            + down.z * light_across(first + vec2f(0.0, 2.0), across),
        vec3f(0.0),
    ));
}

fn light_across(first: vec2f, weights: vec3f) -> vec3f {
    var light = weights.x * light_at(first) + weights.y * light_at(first + vec2f(1.0, 0.0));
    if DISTANCE == FAR {
        light += weights.z * light_at(first + vec2f(2.0, 0.0));
    }
    return light;
}

// How far a point is from an arrow out of the middle of a site, in sites; negative inside it.
fn distance_to_arrow(from_centre: vec2f, direction: u32, sideways: f32) -> f32 {
    let angle = f32(direction) * radians(45.0);
    let forward = vec2f(sin(angle), -cos(angle));
    let along = dot(from_centre, forward);
    let aside = abs(dot(from_centre, vec2f(-forward.y, forward.x)) - sideways);
    let tip = select(0.46, 0.56, direction % 2u == 1u) - abs(sideways) * 0.4;
    let shaft = max(aside - 0.035, max(-along - 0.02, along - tip + 0.15));
    let head = max(tip - 0.22 - along, (aside + (along - tip) * 0.62) * 0.85);
    return min(shaft, head);
}

// The top two bits of what a site shows, as `Arrows` in src/world/shading.rs has it.
const ONE_ARROW: u32 = 1u;
const PAIR_ON_DISC: u32 = 2u;
const CLEARING: u32 = 1u;
const TOKEN: u32 = 0x20u;

fn shown_at(position: vec2f) -> u32 {
    return texel_at(position) >> 24u;
}

fn distance_to_arrows(from_centre: vec2f, arrows: u32) -> f32 {
    let first = arrows & 7u;
    let second = (arrows >> 3u) & 7u;
    if arrows >> 6u == ONE_ARROW {
        return distance_to_arrow(from_centre, first, 0.0);
    }
    // Two that point the same way stand side by side.
    let apart = select(0.0, 0.14, first == second);
    return min(distance_to_arrow(from_centre, first, apart), distance_to_arrow(from_centre, second, -apart));
}

// How much of a pixel lies inside an outline that is so many sites away.
fn inside(distance: f32) -> f32 {
    return saturate(0.5 - distance / layer.texels_per_pixel);
}

fn step_towards(direction: u32) -> vec2f {
    return vec2f((vec2u(0x01A9u, 0x1A90u) >> vec2u(2u * direction)) & vec2u(3u)) - 1.0;
}

fn arrows_aimed_at(position: vec2f) -> u32 {
    var count = 0u;
    for (var direction = 0u; direction < 8u; direction++) {
        let origin = position - step_towards(direction);
        let shown = shown_at(origin);
        if shown >> 6u == PAIR_ON_DISC && all(origin >= vec2f(0.0)) && all(origin < layer.extent) {
            count += u32((shown & 7u) == direction) + u32(((shown >> 3u) & 7u) == direction);
        }
    }
    return count;
}

// A white ring marks a site that one newcomer is about to take, and a red one a site that will be fought over.
fn with_disc(color: vec3f, position: vec2f, shown: u32) -> vec3f {
    let from_centre = length(fract(position) - 0.5);
    let stays = shown > CLEARING && shown < TOKEN;
    var drawn = color;
    if shown != CLEARING {
        let radius = 0.38 * sqrt(select(1.0, f32(shown) / f32(TOKEN), stays));
        drawn = mix(0.3 * color, color, inside(from_centre - radius));
    }
    let arrivals = arrows_aimed_at(position);
    if arrivals != 0u {
        let is_fight = stays || arrivals > 1u;
        let ink = select(vec3f(0.85), vec3f(1.0, 0.16, 0.1), is_fight);
        drawn = mix(drawn, ink, inside(abs(from_centre - 0.44) - select(0.018, 0.045, is_fight)));
    }
    return drawn;
}

// Its own texel has no room for the ground's colour, so that is borrowed from a site beside it.
fn with_token(color: vec3f, position: vec2f) -> vec3f {
    var ground = vec3f(0.2);
    for (var direction = 0u; direction < 8u; direction += 2u) {
        let beside = texel_at(position + step_towards(direction));
        ground = select(ground, unpack4x8unorm(beside).rgb, beside >> 24u == 0u);
    }
    let from_centre = length(fract(position) - 0.5);
    return mix(mix(ground, vec3f(0.03), inside(from_centre - 0.46)), color, inside(from_centre - 0.37));
}

fn with_details(plain: vec3f, position: vec2f) -> vec3f {
    let shown = shown_at(position);
    var color = plain;
    if shown == TOKEN {
        color = with_token(color, position);
    } else if shown != 0u && (shown < TOKEN || shown >> 6u == PAIR_ON_DISC) {
        color = with_disc(color, position, shown);
    }
    let ink = select(vec3f(1.0), vec3f(0.03), dot(color, vec3f(0.3, 0.6, 0.1)) > 0.4);
    let from_centre = fract(position) - 0.5;
    let pixels_from_edge = (0.5 - max(abs(from_centre.x), abs(from_centre.y))) / layer.texels_per_pixel;
    let on_line = saturate(layer.line_width * 0.5 + 0.5 - pixels_from_edge);
    color = mix(color, vec3f(0.17, 0.18, 0.22), on_line * layer.grid_opacity);
    if shown >> 6u != 0u {
        color = mix(color, ink, inside(distance_to_arrows(from_centre, shown)) * layer.arrow_opacity);
    }
    return color;
}

@fragment
fn present(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let position = layer.origin + pixel.xy * layer.texels_per_pixel;
    if any(position < vec2f(0.0)) || any(position >= layer.extent) {
        discard;
    }
    var color = mean_color(position);
    if DISTANCE == CLOSE {
        color = with_details(color, position);
    }
    if TARGET_IS_SRGB != 0u {
        color = select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color < vec3f(0.04045));
    }
    return vec4f(color, 1.0);
}
