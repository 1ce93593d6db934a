// Hands the slot of each individual that has left its site to the first site of this band that takes it in, or else
// frees it. So genes are copied only for a second child, or across a seam.
//
// Reads: halfway, inboxes. Writes: next, where each site can have only one such sender; and the free list, in a range
// that the workgroup reserves. Nothing takes a slot in this pass.

// The numbers of their sites in the tile.
var<workgroup> gone: array<u32, TILE * TILE>;
var<workgroup> gone_count: atomic<u32>;
var<workgroup> freed: array<u32, TILE * TILE>;
var<workgroup> freed_count: atomic<u32>;

fn bequeath_from(place: vec2i) {
    let slot = halfway[slot_index(within(place), HALFWAY_WORDS)];
    var heir = 0u;
    for (var send = 0u; send < SENDS; send++) {
        let route = halfway[send_index(within(place), send)] & ROUTE_BITS;
        let goal = place + offset_of(max(route, 1u));
        if ((heir == 0u) & (route != 0u) & is_own(goal)) && taken_route_at(anywhere(goal)) == route {
            heir = slot_index(anywhere(goal), SITE_WORDS);
        }
    }
    if heir != 0u {
        next[heir] = slot;
    } else {
        freed[atomicAdd(&freed_count, 1u)] = slot;
    }
}

@compute @workgroup_size(THREADS)
fn bequeath(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = tile_corner(group);
    if thread == 0u {
        atomicStore(&gone_count, 0u);
        atomicStore(&freed_count, 0u);
    }
    workgroupBarrier();

    let is_sound = !has_faulted();
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let spot = spot_in_tile(thread, n);
        if (is_sound & in_band(corner + spot)) && inboxes[second_index(within(corner + spot))] >= HAS_GONE {
            gone[atomicAdd(&gone_count, 1u)] = number_of_spot(spot);
        }
    }
    workgroupBarrier();

    let leavers = atomicLoad(&gone_count);
    for (var n = thread; n < leavers; n += THREADS) {
        bequeath_from(corner + spot_numbered(gone[n]));
        if is_threads_last(n, leavers) {
            break;
        }
    }
    workgroupBarrier();

    let count = atomicLoad(&freed_count);
    let start = make_room_to_free(thread, count);
    for (var n = thread; n < count; n += THREADS) {
        free.slots[start + n] = freed[n];
    }
}
