// For passes that carry out an event, as in src/models/competition/event_actions.rs.

@group(0) @binding(5) var<storage, read> question: CellEvent;

fn strikes(site: vec2u, ground: u32) -> bool {
    let in_rect = all(site - transfer.corner < transfer.size);
    let in_zone = select(ground == question.zone, ground != ROCK, question.zone == 0u);
    let counter = vec2u(site.x | (question.position << 20u), site.y);
    return in_rect && in_zone && happens(question.chance, threefry(question.key, counter).x);
}
