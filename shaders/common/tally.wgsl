// Exact 64-bit totals from 32-bit atomics: whoever makes a low word wrap carries into the high word.
// A workgroup sums among itself first, so that few atomics reach device memory.

@group(0) @binding(102) var<storage, read_write> totals: array<atomic<u32>, 2u * TALLIES>;
var<workgroup> group_totals: array<atomic<u32>, 2u * TALLIES>;

// Every thread calls this before its first `tally`, and never inside an `if`, where FXC refuses a barrier.
fn open_tally(thread: u32) {
    if thread < 2u * TALLIES {
        atomicStore(&group_totals[thread], 0u);
    }
    workgroupBarrier();
}

fn tally(total: u32, amount: u32) {
    if amount != 0u && atomicAdd(&group_totals[2u * total], amount) > ~amount {
        atomicAdd(&group_totals[2u * total + 1u], 1u);
    }
}

// The same for an amount with a low and a high word.
fn tally_wide(total: u32, amount: vec2u) {
    var high = amount.y;
    if amount.x != 0u && atomicAdd(&group_totals[2u * total], amount.x) > ~amount.x {
        high += 1u;
    }
    if high != 0u {
        atomicAdd(&group_totals[2u * total + 1u], high);
    }
}

// Every thread calls this after its last `tally`.
fn close_tally(thread: u32) {
    workgroupBarrier();
    if thread < TALLIES {
        let low = atomicLoad(&group_totals[2u * thread]);
        var high = atomicLoad(&group_totals[2u * thread + 1u]);
        if low != 0u && atomicAdd(&totals[2u * thread], low) > ~low {
            high += 1u;
        }
        if high != 0u {
            atomicAdd(&totals[2u * thread + 1u], high);
        }
    }
}

// For a total that is a maximum. Looking first spares nearly all of the atomics.
fn tally_greatest(total: u32, value: u32) {
    if value > atomicLoad(&totals[2u * total]) {
        atomicMax(&totals[2u * total], value);
    }
}

// Whether this tick's events are wanted. It looks at the thread only because lavapipe may compile a shader again for
// every dispatch if it branches on uniforms alone.
fn counts_events(thread: u32) -> bool {
    return thread < tick.counts_events * THREADS;
}

// The end of a tick with up to three kinds of event. Every thread calls it.
fn report_events(thread: u32, events: vec3u) {
    open_tally(thread);
    if counts_events(thread) {
        tally(0u, events.x);
        tally(1u, events.y);
        tally(2u, events.z);
    }
    close_tally(thread);
}
