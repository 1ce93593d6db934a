// What happens to a newborn's ruleset and labels. Part of `inherit`, which declares the buffers.

// Entry k is the chance that k + 1 rules in a row are left alone, as a share of 2^32. In workgroup memory,
// because threads that read different entries of a uniform take turns. There is room for one rate of mutation: that at
// the tile's corner.
var<workgroup> spared: array<u32, RULES>;

struct Rate {
    // Its position among the settings' tables.
    index: u32,
    is_loaded: bool,
}

fn rate_index(place: vec2i) -> u32 {
    let kind = kind_in(sites[stored(place)]);
    return (settings.rates[kind / 8u] >> (kind % 8u * 4u)) & 15u;
}

fn rate_at(place: vec2i, corner: vec2i) -> Rate {
    if ECOLOGY == 0u || all(settings.rates == vec2u(0u)) {
        return Rate(0u, true);
    }
    return Rate(rate_index(place), rate_index(place) == rate_index(corner));
}

fn load_spared(thread: u32, rate: Rate) {
    if thread < RULES / 4u {
        let four = settings.spared[rate.index * (RULES / 4u) + thread];
        spared[4u * thread] = four.x;
        spared[4u * thread + 1u] = four.y;
        spared[4u * thread + 2u] = four.z;
        spared[4u * thread + 3u] = four.w;
    }
}

fn spared_at(rate: Rate, entry: u32) -> u32 {
    if ECOLOGY == 0u || rate.is_loaded {
        return spared[entry];
    }
    return settings.spared[rate.index * (RULES / 4u) + entry / 4u][entry % 4u];
}

// How many entries of the table exceed `word`, given that the last does not.
fn rules_spared(rate: Rate, word: u32) -> u32 {
    var count = 0u;
    for (var stride = RULES / 2u; stride != 0u; stride /= 2u) {
        count += select(0u, stride, word < spared_at(rate, count + stride - 1u));
    }
    return count;
}

fn mutated(rule: u32, choices: u32) -> u32 {
    let change = select(1, -1, (choices & 2u) != 0u);
    if (choices & 1u) == 0u {
        let threshold = clamp(i32(threshold_of(rule)) + change, 1, i32(MAX_THRESHOLD));
        return make_rule(u32(threshold), first_of(rule), second_of(rule));
    }
    if (choices & 4u) == 0u {
        return make_rule(threshold_of(rule), (first_of(rule) + u32(change)) & 7u, second_of(rule));
    }
    return make_rule(threshold_of(rule), first_of(rule), (second_of(rule) + u32(change)) & 7u);
}

fn mutate_rule(slot: u32, index: u32, choices: u32) {
    let part = slot * PARTS + index / 8u;
    let word = index / 2u % 4u;
    let shift = index % 2u * 16u;
    let pair = rules[part][word];
    let rule = (pair >> shift) & 0xFFFFu;
    rules[part][word] = pair ^ ((rule ^ mutated(rule, choices)) << shift);
}

// The parts of a ruleset that are one thread's: those whose number, under `mask`, is `first`.
struct Share {
    first: u32,
    mask: u32,
}

// Makes those of a child's mutations that fall in `share`. Returns the drift of its hue.
fn mutate(slot: u32, site: vec2u, share: Share, rate: Rate) -> u32 {
    var drift = 0u;
    var index = 0u;
    for (var n = 0u; ((settings.mutating >> rate.index) & 1u) != 0u && index < RULES; n++) {
        let words = draw(MUTATE, site, n);
        if words.x < spared_at(rate, RULES - 1u - index) {
            break;
        }
        index += rules_spared(rate, words.x);
        if ((index / 8u) & share.mask) == share.first {
            mutate_rule(slot, index, words.y);
        }
        index++;
        if n == 0u {
            drift = (words.y >> 8u) % (2u * HUE_DRIFT + 1u) - HUE_DRIFT;
        }
    }
    return drift;
}

fn labels_of_child(parent: Labels, drift: u32) -> Labels {
    let generation = parent.generation + u32(parent.generation != 0xFFFFFFFFu);
    return Labels(parent.founder, generation, (parent.hue + drift) & 0xFFFFu, parent.mark);
}
