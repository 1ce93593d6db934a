// Adds to a band's lists the messages that other bands have sent to it, and points their senders to staged slots.
//
// Writes: the halo of `halfway`, each site by the one thread that has it; and the heads, by atomics.

fn post_from(place: vec2i) {
    let at = within(place);
    for (var send = 0u; send < SENDS; send++) {
        let route = halfway[send_index(at, send)] & ROUTE_BITS;
        let goal = place + offset_of(max(route, 1u));
        // A small torus may show a row twice, and then only one of the two leads straight here.
        if (route != 0u) & in_world(goal) & (u32(goal.y) < band.rows) {
            halfway[send_index(at, send)] = link(goal, route);
        }
    }
    if SITE_WORDS > CELL_WORDS && halfway[slot_index(at, HALFWAY_WORDS)] != 0u {
        halfway[slot_index(at, HALFWAY_WORDS)] = staged_slot(place) | IS_STAGED;
    }
}

// A workgroup has a tile's width of columns. The first row of them looks north, and the second south.
@compute @workgroup_size(THREADS)
fn post_halo(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = tile_corner(group);
    for (var n = thread; n < TILE * HALO; n += THREADS) {
        let beyond = i32(n / TILE);
        let place = vec2i(corner.x + i32(n % TILE), select(-1 - beyond, i32(band.rows) + beyond, corner.y != 0));
        if (u32(place.x) < world_width()) & in_world(place) & !owns_row(place.y) {
            post_from(place);
        }
    }
}
