// Gives each site that has taken in a sender, and has not been left its slot, a copy of it, with any genes from a mate.
//
// Those sites are listed first, and then get a thread each to find their senders. Several then move each copy.
//
// Reads: halfway, inboxes, and slots that were held when the tick began. Writes: next, and new slots, each part by one
// thread. Nothing frees a slot in this pass.

// The numbers of their sites in the tile, and the slots of their senders and of their mates.
var<workgroup> takers: array<u32, TILE * TILE>;
var<workgroup> taker_count: atomic<u32>;
var<workgroup> originals: array<u32, TILE * TILE>;
var<workgroup> mates: array<u32, max(MATES * TILE * TILE, 1u)>;

// That of the nth taker, where the workgroup has reserved the free list from `taken` on.
fn new_slot(place: vec2i, n: u32, taken: u32) -> u32 {
    if HAS_FREE_LIST {
        return free.slots[taken + n];
    }
    return own_slot(place) + u32(halfway[slot_index(within(place), HALFWAY_WORDS)] == own_slot(place));
}

fn slot_of_sender(place: vec2i, route: u32) -> u32 {
    return halfway[slot_index(sender_by(place, route), HALFWAY_WORDS)] & ~IS_STAGED;
}

fn find_senders(place: vec2i, n: u32, slot: u32) {
    let at = within(place);
    var original = slot_of_sender(place, taken_route_at(at));
    if MATES != 0u {
        mates[n] = original;
        original = slot_of_sender(place, inboxes[inbox_index(at)] & ROUTE_BITS);
    }
    originals[n] = original;
    next[slot_index(at, SITE_WORDS)] = slot;
    labels[slot] = labels[original];
}

// The bits of a part that come from the mate.
fn bits_from_mate(place: vec2i, part: u32) -> vec4u {
    let words = draw(MATING, site_at(place), part / 8u);
    let pairs = vec4u(select(words.x, words.y, part % 8u >= 4u) >> (part % 4u * 8u)) >> vec4u(0u, 2u, 4u, 6u);
    return (pairs & vec4u(1u)) * 0xFFFFu + ((pairs >> vec4u(1u)) & vec4u(1u)) * 0xFFFF0000u;
}

fn copy_parts(place: vec2i, n: u32, slot: u32, copier: u32) {
    let original = originals[n];
    for (var part = copier; part < PARTS; part += COPIERS) {
        var copied = genes[original * PARTS + part];
        if MATES != 0u && mates[n] != original {
            copied ^= (copied ^ genes[mates[n] * PARTS + part]) & bits_from_mate(place, part);
        }
        genes[slot * PARTS + part] = copied;
        if part + COPIERS >= PARTS {
            break;
        }
    }
}

@compute @workgroup_size(THREADS)
fn copy(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = tile_corner(group);
    if thread == 0u {
        atomicStore(&taker_count, 0u);
    }
    workgroupBarrier();

    let is_sound = !has_faulted();
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let spot = spot_in_tile(thread, n);
        if (is_sound & in_band(corner + spot)) && next[slot_index(within(corner + spot), SITE_WORDS)] == NEEDS_A_SLOT {
            takers[atomicAdd(&taker_count, 1u)] = number_of_spot(spot);
        }
    }
    workgroupBarrier();

    let count = atomicLoad(&taker_count);
    let taken = take_slots(thread, count);
    for (var n = thread; n < count; n += THREADS) {
        let place = corner + spot_numbered(takers[n]);
        find_senders(place, n, new_slot(place, n, taken));
        if is_threads_last(n, count) {
            break;
        }
    }
    workgroupBarrier();

    let copiers = COPIERS * count * min(PARTS, 1u);
    for (var n = thread; n < copiers; n += THREADS) {
        let place = corner + spot_numbered(takers[n / COPIERS]);
        copy_parts(place, n / COPIERS, new_slot(place, n / COPIERS, taken), n % COPIERS);
        if is_threads_last(n, copiers) {
            break;
        }
    }
}
