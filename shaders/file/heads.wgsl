// The lists of messages while they are being made. Every word is reached only by atomics.

struct Heads {
    // How much of `order` is in use.
    ordered: atomic<u32>,
    // For each of the band's sites, the route of the latest message to it, or 0.
    routes: array<atomic<u32>>,
}

@group(0) @binding(5) var<storage, read_write> heads: Heads;

// Adds a message to the list of one of the band's sites, and returns its send's word.
fn link(goal: vec2i, route: u32) -> u32 {
    let at = anywhere(goal);
    return route | (atomicExchange(&heads.routes[(at.y - HALO) * world_width() + at.x], route) << 16u);
}
