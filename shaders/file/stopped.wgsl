// Stops the ticks after a fault, so that the world stays as that tick began. Needs file/faults.

// Even and odd ticks each write a word of their own and read the other's. In each tick, all bands add theirs up.
@group(0) @binding(4) var<storage, read_write> stopped: array<atomic<u32>, 4>;

fn stop() {
    atomicStore(&stopped[tick.number & 1u], 1u);
}

fn follows_a_faulty_tick() -> bool {
    return atomicLoad(&stopped[~tick.number & 1u]) != 0u;
}

// Whether this tick or an earlier one has faulted, as far as the band has heard.
fn has_faulted() -> bool {
    return atomicLoad(&stopped[tick.number & 1u]) != 0u;
}

// Whether an earlier tick has faulted in any band. The first thread passes that on to the next tick.
fn has_stopped(strip: u32) -> bool {
    let is_stopped = follows_a_faulty_tick();
    if strip == 0u {
        if is_stopped {
            stop();
        } else {
            atomicStore(&faults.last_tick, tick.number);
        }
    }
    return is_stopped;
}
