// For passes that carry out an event, as in src/models/competition/deeds.rs.

@group(0) @binding(5) var<storage, read> question: Deed;

fn strikes(site: vec2u, ground: u32) -> bool {
    let is_there = all(site - transfer.corner < transfer.size) && select(ground == question.zone, ground != ROCK, question.zone == 0u);
    return is_there && happens(question.chance, threefry(question.key, vec2u(site.x | (question.position << 20u), site.y)).x);
}
