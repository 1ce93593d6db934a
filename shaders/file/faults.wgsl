// Notes a band's first fault in row order, and stops the ticks after it, so that the world stays as that tick began.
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
// Even and odd ticks each write a word of their own and read the other's. After each tick, all bands add theirs up.
@group(0) @binding(4) var<storage, read_write> stopped: array<atomic<u32>, 4>;

const LAST_COORDINATE: u32 = 0xFFFFFu;

fn key_of_row(place: vec2i) -> u32 {
    return ((2u - PASS) << 20u) | (LAST_COORDINATE - u32(place.y));
}

// Whether this site can no longer be the first. Skipping it keeps an endless loop from running at every site.
fn follows_a_fault(place: vec2i) -> bool {
    return atomicLoad(&faults.first) > key_of_row(place);
}

fn note_fault(place: vec2i, code: u32) {
    if code != 0u {
        atomicMax(&faults.first, key_of_row(place));
        atomicMax(&faults.rows[place.y], ((LAST_COORDINATE - u32(place.x)) << 12u) | code);
        atomicStore(&stopped[tick.number & 1u], 1u);
    }
}

// Whether an earlier tick has faulted in any band. The first thread passes that on to the next tick.
fn has_stopped(strip: u32) -> bool {
    let is_stopped = atomicLoad(&stopped[~tick.number & 1u]) != 0u;
    if strip == 0u {
        if is_stopped {
            atomicStore(&stopped[tick.number & 1u], 1u);
        } else {
            atomicStore(&faults.last_tick, tick.number);
        }
    }
    return is_stopped;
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
