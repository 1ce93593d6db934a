// In place of file/faults, for code that has been shown never to fault.

fn follows_a_fault(place: vec2i) -> bool { return false; }
fn note_fault(place: vec2i, code: u32) {}
fn has_stopped(strip: u32) -> bool { return false; }
