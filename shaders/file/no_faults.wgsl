// In place of file/faults and file/stopped, for code that has been shown never to fault.

fn follows_a_fault(place: vec2i) -> bool { return false; }
fn note_fault(place: vec2i, code: u32) {}
fn has_stopped(strip: u32) -> bool { return false; }
fn has_faulted() -> bool { return false; }
fn follows_a_faulty_tick() -> bool { return false; }
fn has_cut_loops_short(two: u32) -> bool { return false; }
