// Who is on each site after `settle` or `start`, as in src/model/file/fate.rs. Needs file/inboxes.

// What STAYS becomes on a site that had no individual.
const FOUNDED: u32 = MATED + 1u;
// Set in the fate's word where the individual that was on the site is not there any more.
const HAS_GONE: u32 = 1u << 31u;
// In place of the slot of a site that has taken in a sender, until it has one. Only a staged slot has this number.
const NEEDS_A_SLOT: u32 = 1u;

fn fate_at(at: vec2u) -> u32 {
    return inboxes[second_index(at)] % (1u << FATE_BITS);
}

// The route from the mate, or else from the one sender that was taken in, or else 0.
fn taken_route_at(at: vec2u) -> u32 {
    return (inboxes[second_index(at)] & ~HAS_GONE) >> FATE_BITS;
}

fn spot_numbered(number: u32) -> vec2i {
    return vec2i(vec2u(number % TILE, number / TILE));
}

fn number_of_spot(spot: vec2i) -> u32 {
    return u32(spot.y) * TILE + u32(spot.x);
}
