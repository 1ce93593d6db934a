// The second half of writing a rectangle: gives each of its new individuals a slot.
//
// Reads: the records. Writes: one site to a thread, and the slot that it takes. Nothing frees a slot in this pass.

@group(0) @binding(12) var<storage, read> records: array<array<u32, RECORD_WORDS>>;

fn given_word(record: u32, word: u32) -> u32 {
    return records[record][word];
}

@compute @workgroup_size(THREADS)
fn occupy(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let record = thread_in_pass(group, thread);
    let place = place_of_record(record);
    if !in_band(place) {
        return;
    }
    empty_site(place);
    if is_in_zone(place, 0u) {
        put_cell(place, record);
        if given_word(record, FIRST_LABEL) != 0u {
            put_individual(place, record, take_slot(place));
        }
    }
}
