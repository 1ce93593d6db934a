// Finds the cutoff's next byte in the histogram of all bands, with a thread for each value that it may have. Every band
// comes to the same.
//
// Reads: the histogram and the search, before the barrier. Writes: the histogram, each word by the thread that read it;
// and the search, after the barrier, by one thread at most.

@group(0) @binding(0) var<uniform> rules: Rules;
@group(0) @binding(1) var<storage, read_write> histogram: Histogram;
@group(0) @binding(2) var<storage, read_write> search: Search;

var<workgroup> counts: array<u32, THREADS>;
var<workgroup> so_far: Search;

@compute @workgroup_size(THREADS)
fn find_byte(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    counts[thread] = atomicExchange(&histogram.lots[thread], 0u);
    if thread == 0u {
        let room = rules.max_agents - min(rules.max_agents, atomicExchange(&histogram.living, 0u));
        let first_room = select(room, 0xFFFFFFFFu, (rules.overshoot != 0u) & (room != 0u));
        so_far = search;
        so_far.room = select(so_far.room, first_room, so_far.shift == TOP_BYTE);
    }
    workgroupBarrier();
    var lower = 0u;
    for (var value = 0u; value < thread; value++) {
        lower += counts[value];
    }
    let room = so_far.room;
    let is_last = thread == THREADS - 1u;
    if room == 0u {
        // The next round must not take itself for the first.
        if is_last {
            search.shift = 0u;
        }
    } else if (lower <= room) & (room - lower < counts[thread]) {
        // After the last byte, the shift is not used again.
        search = Search(so_far.cutoff | (thread << so_far.shift), room - lower, so_far.shift - 8u, 0u);
    } else if is_last & (lower + counts[thread] <= room) {
        search = Search(ABOVE_ALL_LOTS, 0u, 0u, 0u);
    }
}
