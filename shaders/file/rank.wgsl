// Puts each site's messages in order, and empties its list for the next tick. If only the first is ever asked for, it
// finds only that.
//
// Few sites get several, so those are listed first, and then get a thread each.
//
// Reads: halfway (with halo). Writes: inboxes and the heads, each site by the one thread that has it; and order, in a
// range that the workgroup reserves.

@group(0) @binding(7) var<storage, read_write> order: array<u32>;

// Each is the head of a list, above its site's number in the tile.
var<workgroup> crowded: array<u32, TILE * TILE>;
var<workgroup> crowded_count: atomic<u32>;
// Where each one's messages start among those of the workgroup.
var<workgroup> starts: array<u32, TILE * TILE>;
var<workgroup> ordered_count: atomic<u32>;
var<workgroup> ordered_start: u32;

fn earlier_than(place: vec2i, route: u32) -> u32 {
    return halfway[send_index(sender_by(place, route), send_of(route))] >> 16u;
}

fn lot_of(place: vec2i, route: u32) -> u32 {
    return draw(LOTS, site_nearby(place - offset_of(route)), send_of(route)).x;
}

fn beats(place: vec2i, one: u32, other: u32) -> bool {
    let priorities = vec2u(halfway[message_by(place, one) + PRIORITY], halfway[message_by(place, other) + PRIORITY]);
    if priorities.x != priorities.y {
        return priorities.x > priorities.y;
    }
    let lots = vec2u(lot_of(place, one), lot_of(place, other));
    return select(one > other, lots.x > lots.y, lots.x != lots.y);
}

fn take_list(corner: vec2i, spot: vec2i) {
    let place = corner + spot;
    if !in_band(place) {
        return;
    }
    let site = u32(place.y) * world_width() + u32(place.x);
    let head = atomicLoad(&heads.routes[site]);
    if head != 0u {
        atomicStore(&heads.routes[site], 0u);
        if earlier_than(place, head) != 0u {
            crowded[atomicAdd(&crowded_count, 1u)] = (head << 16u) | (u32(spot.y) * TILE + u32(spot.x));
            return;
        }
    }
    inboxes[inbox_index(within(place))] = (min(head, 1u) << 16u) | head;
}

fn place_of_crowd(corner: vec2i, n: u32) -> vec2i {
    return corner + vec2i(vec2u(crowded[n] % TILE, crowded[n] / TILE % TILE));
}

fn count_crowd(corner: vec2i, n: u32) {
    let place = place_of_crowd(corner, n);
    var best = crowded[n] >> 16u;
    var count = 1u;
    for (var route = earlier_than(place, best); route != 0u; route = earlier_than(place, route)) {
        count++;
        if IS_ORDERED == 0u && beats(place, route, best) {
            best = route;
        }
    }
    if IS_ORDERED != 0u {
        starts[n] = atomicAdd(&ordered_count, count);
    } else {
        inboxes[inbox_index(within(place))] = (count << 16u) | best;
    }
}

// A heapsort, since every site within reach may have sent here. The heap has its worst message on top.
fn sort_crowd(place: vec2i, start: u32, count: u32) {
    var unheaped = count / 2u;
    var length = count;
    while length > 1u {
        var route: u32;
        if unheaped > 0u {
            unheaped--;
            route = order[start + unheaped];
        } else {
            length--;
            route = order[start + length];
            order[start + length] = order[start];
        }
        var hole = unheaped;
        for (var child = 2u * hole + 1u; child < length; child = 2u * hole + 1u) {
            var worst = child;
            if child + 1u < length && beats(place, order[start + child], order[start + child + 1u]) {
                worst++;
            }
            if !beats(place, route, order[start + worst]) {
                break;
            }
            order[start + hole] = order[start + worst];
            hole = worst;
        }
        order[start + hole] = route;
    }
}

fn order_crowd(corner: vec2i, n: u32, start: u32) {
    let place = place_of_crowd(corner, n);
    var count = 0u;
    for (var route = crowded[n] >> 16u; route != 0u; route = earlier_than(place, route)) {
        order[start + count] = route;
        count++;
    }
    sort_crowd(place, start, count);
    inboxes[inbox_index(within(place))] = (count << 16u) | order[start];
    inboxes[second_index(within(place))] = start;
}

@compute @workgroup_size(THREADS)
fn rank(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = tile_corner(group);
    if thread == 0u {
        atomicStore(&crowded_count, 0u);
        atomicStore(&ordered_count, 0u);
    }
    workgroupBarrier();

    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        take_list(corner, spot_in_tile(thread, n));
    }
    workgroupBarrier();

    let crowds = atomicLoad(&crowded_count);
    for (var n = thread; n < crowds; n += THREADS) {
        count_crowd(corner, n);
        if is_threads_last(n, crowds) {
            break;
        }
    }
    workgroupBarrier();

    if thread == 0u {
        ordered_start = atomicAdd(&heads.ordered, atomicLoad(&ordered_count));
    }
    let first = workgroupUniformLoad(&ordered_start);
    for (var n = thread; n < crowds * IS_ORDERED; n += THREADS) {
        order_crowd(corner, n, first + starts[n]);
        if is_threads_last(n, crowds) {
            break;
        }
    }
    if CUT_SHORT != 0u && thread < crowds && has_cut_loops_short(2u | (crowds >> 31u)) {
        note_fault(place_of_crowd(corner, thread), CUT_SHORT);
    }
}
