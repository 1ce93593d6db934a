// Gives each surviving child its parent's ruleset, and mutates it. A parent's first surviving child in the band
// is its heir and takes over its slot. Any other child gets a free slot and a copy. Mutating straight after
// copying finds both rulesets still in the cache.
//
// Reads: sites, intents, the neighbours' outboxes. Writes: rules, labels and slots. A slot is touched only by
// the workgroup that has its parent or has reserved it, with a barrier between copying and mutating, and a site
// has only one winner. Nothing frees a slot in this pass.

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

struct Birth {
    source: u32,
    reach_index: u32,
}

// Copies fill it from the front and heirs from the back. They cannot meet, as each has a site of its own.
var<workgroup> births: array<Birth, REACH * REACH>;
var<workgroup> copy_count: atomic<u32>;
var<workgroup> heir_count: atomic<u32>;
var<workgroup> taken_start: u32;

fn list_copy(source: u32, spot: vec2i) {
    births[atomicAdd(&copy_count, 1u)] = Birth(source, index_in_reach(spot));
}

fn list_births(corner: vec2i, spot: vec2i) {
    let index = stored(corner + spot);
    let fate = sites[index];
    if (fate & (FIRST_CHILD_LIVES | SECOND_CHILD_LIVES)) != 0u {
        let intent = intents[index];
        let first = spot + step_towards(direction_of(first_key(intent)));
        let second = spot + step_towards(direction_of(second_key(intent)));
        let heir = select(second, first, (fate & FIRST_CHILD_LIVES) != 0u);
        births[REACH * REACH - 1u - atomicAdd(&heir_count, 1u)] = Birth(slot_of(intent), index_in_reach(heir));
        if (fate & FIRST_CHILD_LIVES) != 0u && (fate & SECOND_CHILD_LIVES) != 0u {
            list_copy(slot_of(intent), second);
        }
    }
    if (fate & WON_BY_IMMIGRANT) != 0u {
        let travelled = step_towards(fate >> IMMIGRANT_SHIFT);
        list_copy(select(FROM_SOUTH, FROM_NORTH, travelled.y > 0) | site_at(corner + spot - travelled).x, spot);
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

// Eight threads share a ruleset, and each has its four loads in flight before it stores.
const COPIERS: u32 = PARTS / 4u;

fn copy_share(source: u32, slot: u32, copier: u32) {
    let a = part_of(source, copier);
    let b = part_of(source, copier + COPIERS);
    let c = part_of(source, copier + 2u * COPIERS);
    let d = part_of(source, copier + 3u * COPIERS);
    if copier == 0u {
        labels[slot] = labels_of(source);
    }
    let first = slot * PARTS + copier;
    rules[first] = a;
    rules[first + COPIERS] = b;
    rules[first + 2u * COPIERS] = c;
    rules[first + 3u * COPIERS] = d;
}

@compute @workgroup_size(THREADS)
fn inherit(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = tile_corner(group);
    load_spared(thread);
    if thread == 0u {
        atomicStore(&copy_count, 0u);
        atomicStore(&heir_count, 0u);
    }
    workgroupBarrier();

    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        if in_band(corner + spot_in_tile(thread, n)) {
            list_births(corner, spot_in_tile(thread, n));
        }
    }
    workgroupBarrier();

    let copies = atomicLoad(&copy_count);
    let heirs = atomicLoad(&heir_count);
    if thread == 0u {
        taken_start = atomicSub(&free.count, copies) - copies;
    }
    let taken = workgroupUniformLoad(&taken_start);
    for (var copy = thread / COPIERS; copy < copies; copy += THREADS / COPIERS) {
        copy_share(births[copy].source, free.slots[taken + copy], thread % COPIERS);
    }
    storageBarrier();

    for (var n = thread; n < copies + heirs; n += THREADS) {
        var birth = births[select(REACH * REACH - 1u - (n - copies), n, n < copies)];
        if n < copies {
            birth.source = free.slots[taken + n];
        }
        let place = corner + spot_in_reach(birth.reach_index);
        slots[stored(place)] = birth.source;
        mutate(birth.source, site_at(place));
    }
}
