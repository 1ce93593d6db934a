// Reads a rectangle without its genes. Reads: the sites and the labels. Writes: the records, one to a thread.

@group(0) @binding(12) var<storage, read_write> records: array<array<u32, FIRST_GENE_WORD>>;

@compute @workgroup_size(THREADS)
fn partial_read(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let record = thread_in_pass(group, thread);
    let place = place_of_record(record);
    if in_band(place) {
        read_head(record, place);
    }
}
