// Counts the next byte of the lots that begin as the cutoff does. A thread has a strip, a word of `ready` wide.
//
// Reads: ready, search. Writes: the histogram, by atomics.

@group(0) @binding(0) var<storage, read> ready: array<u32>;
@group(0) @binding(1) var<storage, read_write> histogram: Histogram;
@group(0) @binding(2) var<storage, read> search: Search;

@compute @workgroup_size(THREADS)
fn count_lots(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let strip = thread_in_pass(group, thread);
    let word = strip % words_across();
    let top = strip / words_across() * STRIP_ROWS;
    let bottom = select(min(top + STRIP_ROWS, band.rows), top, search.room == 0u);
    for (var row = top; row < bottom; row++) {
        for (var left = ready[row * words_across() + word]; left != 0u; left &= left - 1u) {
            let lot = lot_of(vec2i(vec2u(32u * word + countTrailingZeros(left), row)));
            let byte = (lot ^ search.cutoff) >> search.shift;
            if byte < 256u {
                atomicAdd(&histogram.lots[byte], 1u);
            }
        }
    }
}
