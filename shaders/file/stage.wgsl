// Copies each individual that has sent to another band to its staged slot, from where an exchange takes it there.
//
// Reads: halfway, and the band's own slots. Writes: the staged slots of its edges, each part by one thread.

fn sends_abroad(place: vec2i) -> bool {
    var does = false;
    for (var send = 0u; send < SENDS; send++) {
        let route = halfway[send_index(within(place), send)] & ROUTE_BITS;
        does |= (route != 0u) & !owns_row(place.y + offset_of(max(route, 1u)).y);
    }
    return does;
}

// A workgroup has a tile's width of columns. The first row of them has the northern edge, and the second the rest.
@compute @workgroup_size(THREADS)
fn stage(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = tile_corner(group);
    let copier = thread % COPIERS;
    for (var inwards = 0; inwards < i32(HALO); inwards++) {
        let row = select(inwards, i32(band.rows) - 1 - inwards, corner.y != 0);
        let place = vec2i(corner.x + i32(thread / COPIERS), row);
        if !in_band(place) | ((corner.y != 0) & (place.y < i32(HALO))) {
            continue;
        }
        let slot = halfway[slot_index(within(place), HALFWAY_WORDS)];
        if slot == 0u || !sends_abroad(place) {
            continue;
        }
        if copier == 0u {
            labels[staged_slot(place)] = labels[slot];
        }
        for (var part = copier; part < PARTS; part += COPIERS) {
            genes[staged_slot(place) * PARTS + part] = genes[slot * PARTS + part];
        }
    }
}

const_assert THREADS == TILE * COPIERS;
