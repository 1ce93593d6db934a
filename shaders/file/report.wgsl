// Tells the host what file/faults has noted in a band, as `GpuWorld::first_fault` reads it. One thread does all.

@group(0) @binding(102) var<storage, read_write> totals: array<vec2u, TALLIES>;

@compute @workgroup_size(THREADS)
fn report(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread_in_pass(group, thread) == 0u {
        let first = atomicLoad(&faults.first);
        let row = min(~first & LAST_COORDINATE, band.rows - 1u);
        let in_row = atomicLoad(&faults.rows[row]);
        totals[0].x = first | atomicLoad(&stopped[0]) | atomicLoad(&stopped[1]);
        totals[1].x = atomicLoad(&faults.last_tick);
        totals[2].x = 3u - (first >> 20u);
        totals[3].x = band.first_row + row;
        totals[4].x = LAST_COORDINATE - (in_row >> 12u);
        totals[5].x = in_row & 0xFFFu;
    }
}
