// Gives each surviving child its parent's ruleset, and mutates it. A parent's first surviving child in the band
// is its heir and takes over its slot. Any other child gets a free slot and a copy.
//
// Reads: sites, intents, the neighbours' outboxes. Writes: rules, labels and slots. A barrier would not show one
// thread's writes to another on every device, so nothing in the pool has two threads: whoever copies a part of a
// ruleset also mutates that part, in the copy and in the heir. Nothing frees a slot in this pass.

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> sites: array<u32>;
@group(0) @binding(2) var<storage, read> intents: array<vec2u>;
@group(0) @binding(3) var<storage, read> from_north: array<Parcel>;
@group(0) @binding(4) var<storage, read> from_south: array<Parcel>;
@group(0) @binding(5) var<storage, read_write> slots: array<u32>;
@group(0) @binding(6) var<storage, read_write> rules: array<vec4u>;
@group(0) @binding(7) var<storage, read_write> labels: array<Labels>;
@group(0) @binding(8) var<storage, read_write> free: FreeSlots;

// A source is a slot, or one of these with a column of an outbox.
const FROM_NORTH: u32 = 1u << 31u;
const FROM_SOUTH: u32 = 1u << 30u;
const COLUMN: u32 = FROM_SOUTH - 1u;

// A parent's children in this band, each as its site's index in the reach.
struct Family {
    source: u32,
    // The heir in the low half, and the child that needs a copy in the high half. Either may be NO_CHILD.
    children: u32,
}

const NO_CHILD: u32 = 0xFFFFu;

// Those that need a copy fill it from the front, and lone heirs from the back. They cannot meet, as each has a
// site of its own.
var<workgroup> families: array<Family, REACH * REACH>;
var<workgroup> copy_count: atomic<u32>;
var<workgroup> lone_count: atomic<u32>;
var<workgroup> taken_start: u32;

fn list_family(source: u32, heir: u32, copied: u32) {
    let family = Family(source, heir | (copied << 16u));
    if copied == NO_CHILD {
        families[REACH * REACH - 1u - atomicAdd(&lone_count, 1u)] = family;
    } else {
        families[atomicAdd(&copy_count, 1u)] = family;
    }
}

fn list_births(corner: vec2i, spot: vec2i) {
    let index = stored(corner + spot);
    let fate = sites[index];
    let living = fate & (FIRST_CHILD_LIVES | SECOND_CHILD_LIVES);
    if living != 0u {
        let intent = intents[index];
        let first = index_in_reach(spot + step_towards(direction_of(first_key(intent))));
        let second = index_in_reach(spot + step_towards(direction_of(second_key(intent))));
        let twins = living == (FIRST_CHILD_LIVES | SECOND_CHILD_LIVES);
        list_family(slot_of(intent), select(first, second, living == SECOND_CHILD_LIVES), select(NO_CHILD, second, twins));
    }
    if (fate & WON_BY_IMMIGRANT) != 0u {
        let travelled = step_towards((fate >> IMMIGRANT_SHIFT) & 7u);
        let outbox = select(FROM_SOUTH, FROM_NORTH, travelled.y > 0);
        list_family(outbox | site_at(corner + spot - travelled).x, NO_CHILD, index_in_reach(spot));
    }
}

fn part_of(source: u32, part: u32) -> vec4u {
    if source < FROM_SOUTH {
        return rules[source * PARTS + part];
    }
    if source >= FROM_NORTH {
        return from_north[source & COLUMN].rules[part];
    }
    return from_south[source & COLUMN].rules[part];
}

fn labels_of(source: u32) -> Labels {
    if source < FROM_SOUTH {
        return labels[source];
    }
    if source >= FROM_NORTH {
        return from_north[source & COLUMN].labels;
    }
    return from_south[source & COLUMN].labels;
}

// Two threads share a copy, so that between them they move whole sectors of 32 bytes. More would gain little, and
// each has to make all of the family's draws.
const COPIERS: u32 = 2u;

// Four loads are in flight before the first store.
fn copy(source: u32, slot: u32, copier: u32) {
    for (var part = copier; part < PARTS; part += 4u * COPIERS) {
        let a = part_of(source, part);
        let b = part_of(source, part + COPIERS);
        let c = part_of(source, part + 2u * COPIERS);
        let d = part_of(source, part + 3u * COPIERS);
        let first = slot * PARTS + part;
        rules[first] = a;
        rules[first + COPIERS] = b;
        rules[first + 2u * COPIERS] = c;
        rules[first + 3u * COPIERS] = d;
    }
}

fn raise(corner: vec2i, child: u32, slot: u32, parent: Labels, share: Share) {
    if child == NO_CHILD {
        return;
    }
    let place = corner + spot_in_reach(child);
    let drift = mutate(slot, site_at(place), share, rate_at(place, corner));
    if share.first == 0u {
        slots[stored(place)] = slot;
        labels[slot] = labels_of_child(parent, drift);
    }
}

@compute @workgroup_size(THREADS)
fn inherit(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = tile_corner(group);
    load_spared(thread, rate_at(corner, corner));
    if thread == 0u {
        atomicStore(&copy_count, 0u);
        atomicStore(&lone_count, 0u);
    }
    workgroupBarrier();

    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        if in_band(corner + spot_in_tile(thread, n)) {
            list_births(corner, spot_in_tile(thread, n));
        }
    }
    workgroupBarrier();

    let copies = atomicLoad(&copy_count);
    let lone_heirs = atomicLoad(&lone_count);
    if thread == 0u {
        taken_start = atomicSub(&free.count, copies) - copies;
    }
    let taken = workgroupUniformLoad(&taken_start);
    for (var n = thread; n < COPIERS * copies + lone_heirs; n += THREADS) {
        let copying = n < COPIERS * copies;
        let family = families[select(REACH * REACH - 1u - (n - COPIERS * copies), n / COPIERS, copying)];
        let share = Share(select(0u, n % COPIERS, copying), select(0u, COPIERS - 1u, copying));
        var parent: Labels;
        if share.first == 0u {
            parent = labels_of(family.source);
        }
        if copying {
            let slot = free.slots[taken + n / COPIERS];
            copy(family.source, slot, share.first);
            raise(corner, family.children >> 16u, slot, parent, share);
        }
        raise(corner, family.children & NO_CHILD, family.source, parent, share);
    }
}
