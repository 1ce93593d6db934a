// Two words for each site. The first is how many messages have come, above the route of the best. The second is where
// they start in `order` if there are several, and after `settle` it is the site's fate.

@group(0) @binding(6) var<storage, read_write> inboxes: array<u32>;

fn inbox_index(at: vec2u) -> u32 {
    return 2u * at.y * world_width() + at.x;
}

fn second_index(at: vec2u) -> u32 {
    return inbox_index(at) + world_width();
}
