// Reports on the cells at some sites, as in src/model/individuals/poll.rs. The model supplies
// `holds_an_individual`, `slot_at` and `habit_at(place, labels) -> u32`.
//
// Reads: the sites and the pool. Writes: the entries of the sites that are in this band, one to a thread.

@group(0) @binding(11) var<storage, read> labels: array<Labels>;
@group(0) @binding(12) var<storage, read> question: array<vec2u>;
@group(0) @binding(13) var<storage, read_write> entries: array<vec2u>;

@compute @workgroup_size(THREADS)
fn poll(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let entry = thread_in_pass(group, thread);
    let place = vec2i(question[entry]) - vec2i(0, i32(band.first_row));
    if in_band(place) && holds_an_individual(place) {
        let own = labels[slot_at(place)];
        entries[entry] = vec2u(own.founder, habit_at(place, own) | ((own.hue >> 8u) << 24u));
    }
}
