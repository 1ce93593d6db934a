// Notes a band's first fault in row order. The pass supplies `stop()`, which is called for each.
//
// Every word is reached only by atomics. Keys are complemented, so that the greatest is the first, and 0 is none.

struct Faults {
    // The pass and the row of the first fault.
    first: atomic<u32>,
    // The low bits of the last tick that began.
    last_tick: atomic<u32>,
    // For each row, the column and the code of its first fault.
    rows: array<atomic<u32>>,
}

@group(0) @binding(3) var<storage, read_write> faults: Faults;

const LAST_COORDINATE: u32 = 0xFFFFFu;

fn key_of_row(place: vec2i) -> u32 {
    return ((3u - PASS) << 20u) | (LAST_COORDINATE - u32(place.y));
}

// Whether this site can no longer be the first. Code with loops skips it, or an endless one would run at every site.
fn follows_a_fault(place: vec2i) -> bool {
    return atomicLoad(&faults.first) > key_of_row(place);
}

// A later pass must leave alone the row of an earlier one's fault.
fn note_fault(place: vec2i, code: u32) {
    if code != 0u && !follows_a_fault(place) {
        atomicMax(&faults.first, key_of_row(place));
        atomicMax(&faults.rows[place.y], ((LAST_COORDINATE - u32(place.x)) << 12u) | code);
        stop();
    }
}

// Lavapipe ends an invocation's loops in silence once they have had too many rounds, which for a whole group of threads
// can be more than any one of them needs. Every later loop then ends after one round. `two` must not be a constant.
fn has_cut_loops_short(two: u32) -> bool {
    var rounds = 0u;
    loop {
        rounds++;
        continuing { break if rounds >= two; }
    }
    return rounds < two;
}
