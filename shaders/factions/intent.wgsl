// The steps that a cell takes by itself: ageing, disease and choosing a way. Part of `tick_factions`.

// An intent has the cell's power in its high half, its direction in its lowest three bits, and these.
const STEPS: u32 = 1u << 3u;
const TAKES_TO_WATER: u32 = 1u << 4u;
const WATER: u32 = 1u << 5u;
const WALL: u32 = 1u << 6u;
const FALLEN: u32 = 1u << 7u;
const SICK: u32 = 1u << 8u;
const FACTION_SHIFT: u32 = 9u;

fn faction_in(intent: u32) -> u32 {
    return (intent >> FACTION_SHIFT) & 15u;
}

fn power_in(intent: u32) -> u32 {
    return intent >> 16u;
}

// The cost is a share of 2^32, given as its bits from 16 up and its lowest 16, so that the product fits.
fn power(strength: u32, sick: bool) -> u32 {
    let lost = (strength * rules.disease_cost.x + ((strength * rules.disease_cost.y) >> 16u)) >> 16u;
    return strength - select(0u, lost, sick);
}

fn intent_of(plot: Plot, site: vec2u) -> u32 {
    let ground = select(0u, WATER, plot.water);
    if plot.faction == 0u || plot.age + 1u > power(plot.strength, plot.sick) {
        return ground;
    }
    let own = draw(ACT, site, 0u);
    let way = draw(ACT, site, 1u);
    let would_be_sick = select(happens(rules.infection, own.x), !happens(rules.recovery, own.x), plot.sick);
    let sick = (rules.disease != 0u) & would_be_sick;
    return (power(plot.strength, sick) << 16u)
        | (plot.faction << FACTION_SHIFT)
        | ground
        | select(0u, SICK, sick)
        | select(0u, STEPS, plot.water || happens(rules.movement, own.y))
        | select(0u, TAKES_TO_WATER, plot.water || happens(rules.water_travel, way.y))
        | select(way.x & 7u, plot.heading, plot.water);
}

// Whether the ground of `ahead` lets a cell with this intent step there.
fn can_step(intent: u32, ahead: u32) -> bool {
    return (intent & STEPS) != 0u && (ahead & WALL) == 0u && ((ahead & WATER) == 0u || (intent & TAKES_TO_WATER) != 0u);
}

fn attacks(intent: u32, ahead: u32) -> bool {
    return can_step(intent, ahead) && faction_in(ahead) != 0u && faction_in(ahead) != faction_in(intent);
}

fn moves(intent: u32, ahead: u32) -> bool {
    return can_step(intent, ahead) && faction_in(ahead) == 0u && (intent & FALLEN) == 0u;
}
