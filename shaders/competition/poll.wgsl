// Reports on the cells at some sites, as in src/models/competition/poll.rs.
//
// Reads: sites, slots, rules, labels. Writes: the entries of the sites that are in this band, one to a thread.

@group(0) @binding(3) var<storage, read> labels: array<Labels>;
@group(0) @binding(4) var<storage, read> question: array<vec2u>;
@group(0) @binding(5) var<storage, read_write> entries: array<vec2u>;

@compute @workgroup_size(THREADS)
fn poll(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let entry = thread_in_pass(group, thread);
    let place = vec2i(question[entry]) - vec2i(0, i32(band.first_row));
    if in_band(place) && energy_in(sites[stored(place)]) != 0u {
        let own = labels[slots[stored(place)]];
        entries[entry] = vec2u(own.founder, current_rule(place) | (neighbourhood_at(place) << 16u) | ((own.hue >> 8u) << 24u));
    }
}
