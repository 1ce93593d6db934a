// Gives each surviving child its parent's ruleset, and mutates it. A parent's first surviving child in the band
// is its heir and takes over its slot. A second, its twin, gets a free slot and a copy, as a child from another band
// does.
//
// Families are listed first, and then get a thread each, which makes all of their draws. What that thread has left of
// a copy, several then move together.
//
// Reads: sites, intents, the neighbours' outboxes. Writes: genes, labels and slots. A barrier would not show one
// thread's writes to another on every device, so nothing in the pool has two threads: see `Copy`. Nothing frees a slot
// in this pass.

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> sites: array<u32>;
@group(0) @binding(2) var<storage, read> intents: array<vec2u>;
@group(0) @binding(3) var<storage, read> from_north: array<Parcel>;
@group(0) @binding(4) var<storage, read> from_south: array<Parcel>;
@group(0) @binding(5) var<storage, read_write> slots: array<u32>;
@group(0) @binding(6) var<storage, read_write> genes: array<vec4u>;
@group(0) @binding(7) var<storage, read_write> labels: array<Labels>;

// A parent on each site, and an immigrant on each site of two rows.
const MOST_FAMILIES: u32 = TILE * TILE + 2u * TILE;
// Twins take two sites of the tile or the ring around it.
const MOST_TWINS: u32 = (TILE + 2u) * (TILE + 2u) / 2u;

// Each is the fates that concern it, above its site's number in the tile. Those with twins fill it from the front, so
// that they share their warps, and the others from the back.
var<workgroup> families: array<u32, MOST_FAMILIES>;
var<workgroup> twin_count: atomic<u32>;
var<workgroup> lone_count: atomic<u32>;
var<workgroup> copies: array<Copy, MOST_TWINS>;

fn list_family(spot: vec2i, fates: u32) {
    let family = fates | (u32(spot.y) * TILE + u32(spot.x));
    if fates == BOTH_CHILDREN_LIVE {
        families[atomicAdd(&twin_count, 1u)] = family;
    } else if fates != 0u {
        families[MOST_FAMILIES - 1u - atomicAdd(&lone_count, 1u)] = family;
    }
}

fn list_families(corner: vec2i, spot: vec2i) {
    if in_band(corner + spot) {
        let word = sites[stored_in_band(corner + spot)];
        list_family(spot, word & BOTH_CHILDREN_LIVE);
        list_family(spot, word & WON_BY_IMMIGRANT);
    }
}

// Gives the child that came to a place from another band a free slot, with its parent's inheritance in it.
fn immigrate(place: vec2i) -> u32 {
    let travelled = step_towards((sites[stored_in_band(place)] >> IMMIGRANT_SHIFT) & 7u);
    let column = site_nearby(place - travelled).x;
    let slot = take_slot(place);
    let is_from_north = travelled.y > 0;
    if is_from_north {
        labels[slot] = from_north[column].labels;
    } else {
        labels[slot] = from_south[column].labels;
    }
    // The start differs between threads, or lavapipe would unroll this and take every family through all of it.
    for (var n = column; n < column + PARTS; n++) {
        let part = n % PARTS;
        let northern = from_north[column].rules[part];
        genes[slot * PARTS + part] = select(from_south[column].rules[part], northern, is_from_north);
    }
    return slot;
}

fn move_in(place: vec2i, slot: u32, inherited: Labels) {
    slots[stored(place)] = slot;
    labels[slot] = inherited;
}

// A family with twins is the nth of those, and has the nth slot from `taken` on the free list.
fn raise_family(corner: vec2i, family: u32, n: u32, taken: u32) {
    let place = corner + vec2i(vec2u(family % TILE, family / TILE % TILE));
    let intent = intents[stored_in_band(place)];
    let first = place + step_towards(first_of(intent.x));
    let second = place + step_towards(second_of(intent.x));
    var heir = select(second, first, (family & FIRST_CHILD_LIVES) != 0u);
    var slot = slot_of(intent);
    if (family & WON_BY_IMMIGRANT) != 0u {
        heir = place;
        slot = immigrate(place);
    }
    let has_twins = (family & BOTH_CHILDREN_LIVE) == BOTH_CHILDREN_LIVE;
    var copy = Copy(slot, slot, 0u);
    if has_twins {
        copy = Copy(slot, free.slots[taken + n], ALL_SECTORS);
    }
    let twin = select(heir, second, has_twins);
    let first_choices = mutate_in_turn(
        newborn_of(copy.slot, site_nearby(twin), rate_at(twin, corner)),
        newborn_of(slot, site_nearby(heir), rate_at(heir, corner)),
        &copy,
    );
    let parent = labels[slot];
    move_in(heir, slot, labels_of_child(parent, first_choices.y));
    if has_twins {
        move_in(twin, copy.slot, labels_of_child(parent, first_choices.x));
        copies[n] = copy;
    }
}

@compute @workgroup_size(THREADS)
fn inherit(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = tile_corner(group);
    load_spared(thread, rate_at(corner, corner));
    if thread == 0u {
        atomicStore(&twin_count, 0u);
        atomicStore(&lone_count, 0u);
    }
    workgroupBarrier();

    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        list_families(corner, spot_in_tile(thread, n));
    }
    workgroupBarrier();

    let twins = atomicLoad(&twin_count);
    let lone = atomicLoad(&lone_count);
    let taken = take_slots(thread, twins);
    for (var n = thread; n < twins + lone; n += THREADS) {
        raise_family(corner, families[select(MOST_FAMILIES - 1u - (n - twins), n, n < twins)], n, taken);
        if is_threads_last(n, twins + lone) {
            break;
        }
    }
    workgroupBarrier();

    for (var n = thread; n < COPIERS * twins; n += THREADS) {
        finish_copy(copies[n / COPIERS], n % COPIERS);
        if is_threads_last(n, COPIERS * twins) {
            break;
        }
    }
}
