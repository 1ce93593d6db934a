// Puts an event's cell on each site that it strikes. It takes over the slot of any cell that was there.
//
// Writes: sites and slots, each by the one thread that has it; and the ruleset and labels of that slot. Nothing frees
// a slot in this pass.

@group(0) @binding(0) var<storage, read_write> sites: array<u32>;
@group(0) @binding(1) var<storage, read_write> slots: array<u32>;
@group(0) @binding(2) var<storage, read_write> rules: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> labels: array<Labels>;
@group(0) @binding(4) var<storage, read_write> free: FreeSlots;

fn put_cell(index: u32, word: u32) {
    if energy_in(word) == 0u {
        slots[index] = free.slots[atomicSub(&free.count, 1u) - 1u];
    }
    let slot = slots[index];
    sites[index] = (word & GROUND_BITS) | question.cell.energy;
    labels[slot] = Labels(question.cell.founder, 0u, question.cell.hue, 0u);
    for (var part = 0u; part < PARTS; part++) {
        rules[slot * PARTS + part] = question.cell.rules[part];
    }
    tally(DEATHS, u32(energy_in(word) != 0u));
    tally(RELEASED, 1u);
}

@compute @workgroup_size(THREADS)
fn release(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    open_tally(thread);
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let place = tile_corner(group) + spot_in_tile(thread, n);
        if in_band(place) && strikes(site_at(place), ground_in(sites[stored(place)])) {
            put_cell(stored(place), sites[stored(place)]);
        }
    }
    close_tally(thread);
}
