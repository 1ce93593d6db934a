// A tick that works each site out by itself, with the model's `next_record`.
//
// Reads: sites (with halo). Writes: next, each site by the one thread that has it; and the totals, by atomics.

@group(0) @binding(0) var<uniform> rules: Rules;
@group(0) @binding(1) var<storage, read> sites: array<Record>;
@group(0) @binding(2) var<storage, read_write> next: array<Record>;

// What was on a place when the tick began, up to three sites from the one being worked out. Empty beyond a wall.
fn record_at(place: vec2i) -> Record {
    var record: Record;
    if in_world(place) {
        record = sites[stored(place)];
    }
    return record;
}

fn count_event(kind: u32) {
    tally(kind, tick.counts_events);
}

@compute @workgroup_size(THREADS)
fn tick_sites(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    open_tally(thread);
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let place = tile_corner(group) + spot_in_tile(thread, n);
        if in_band(place) {
            next[stored(place)] = next_record(place);
        }
    }
    close_tally(thread);
}
