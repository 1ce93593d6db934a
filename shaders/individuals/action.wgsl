// For passes that carry out an event, as in src/model/individuals/cell_event.rs.

struct Question {
    event: CellEvent,
    record: array<u32, RECORD_WORDS>,
    ranks: array<u32>,
}

@group(0) @binding(12) var<storage, read> question: Question;

fn strikes(place: vec2i) -> bool {
    let site = site_at(place);
    let word = threefry(question.event.key, vec2u(site.x | (question.event.position << 20u), site.y)).x;
    let is_there = all(site - transfer.corner < transfer.size) & is_in_zone(place, question.event.zone);
    return is_there & happens(question.event.chance, word);
}
