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
    if (ECOLOGY == 0u) | rate.is_loaded {
        return spared[entry];
    }
    return settings.spared[rate.index * (RULES / 4u) + entry / 4u][entry % 4u];
}

fn search_step(rate: Rate, word: u32, last: u32, stride: u32) -> u32 {
    return select(last, last + stride, word < spared_at(rate, last + stride));
}

// How many entries of the table exceed `word`, given that the final one does not. The binary search for the last of
// them starts at -1. It is written out, since wgpu gives every loop a counter that keeps compilers from unrolling it.
fn rules_spared(rate: Rate, word: u32) -> u32 {
    var last = search_step(rate, word, 0xFFFFFFFFu, 128u);
    last = search_step(rate, word, last, 64u);
    last = search_step(rate, word, last, 32u);
    last = search_step(rate, word, last, 16u);
    last = search_step(rate, word, last, 8u);
    last = search_step(rate, word, last, 4u);
    last = search_step(rate, word, last, 2u);
    return search_step(rate, word, last, 1u) + 1u;
}

// No branches, since the threads of a warp would take them all.
fn mutated(rule: u32, choices: u32) -> u32 {
    let change = 1 - i32(choices & 2u);
    let threshold = clamp(i32(threshold_of(rule)) + change, 1, i32(MAX_THRESHOLD));
    let with_threshold = (u32(threshold) << 6u) | (rule & DIRECTIONS);
    let shift = select(0u, 3u, (choices & 4u) != 0u);
    let direction = 7u << shift;
    let turned = ((rule + (u32(change) << shift)) & direction) | (rule & ~direction);
    return select(with_threshold, turned, (choices & 1u) != 0u);
}

fn mutate_rule(slot: u32, index: u32, choices: u32, copy: ptr<function, Copy>) {
    let sector = index / (RULES / SECTORS);
    let is_uncopied = is_left(*copy, sector);
    let part = index / 8u;
    let word = index / 2u % 4u;
    // This is read first, and so perhaps from the original, to save waiting for the copy.
    let pair = rules[select(slot, (*copy).original, is_uncopied) * PARTS + part][word];
    if is_uncopied {
        copy_sector(copy, sector);
    }
    let shift = index % 2u * 16u;
    let rule = (pair >> shift) & 0xFFFFu;
    rules[slot * PARTS + part][word] = pair ^ ((rule ^ mutated(rule, choices)) << shift);
}

// A child whose mutations are being made.
struct Newborn {
    slot: u32,
    site: vec2u,
    rate: Rate,
    draws: u32,
    // The first rule that may still mutate.
    next_rule: u32,
    // The choices of its first mutation, which also move its hue.
    first_choices: u32,
}

const LEAVES_THE_HUE: u32 = HUE_DRIFT << 8u;

fn newborn(slot: u32, site: vec2u, rate: Rate) -> Newborn {
    let mutates = ((settings.mutating >> rate.index) & 1u) != 0u;
    return Newborn(slot, site, rate, 0u, select(RULES, 0u, mutates), LEAVES_THE_HUE);
}

// Makes a child's next mutation. False if it has no more.
fn mutate_once(child: ptr<function, Newborn>, copy: ptr<function, Copy>) -> bool {
    let was = *child;
    if was.next_rule >= RULES {
        return false;
    }
    let words = draw(MUTATE, was.site, was.draws);
    if words.x < spared_at(was.rate, RULES - 1u - was.next_rule) {
        return false;
    }
    let rule = was.next_rule + rules_spared(was.rate, words.x);
    mutate_rule(was.slot, rule, words.y, copy);
    (*child).draws++;
    (*child).next_rule = rule + 1u;
    (*child).first_choices = select(was.first_choices, words.y, was.draws == 0u);
    return true;
}

// Mutates `first`, and then `last` unless that is the same child. Returns the first choices of each. One loop serves
// both, since a warp stays in a loop for as long as its unluckiest thread does.
fn mutate_in_turn(first: Newborn, last: Newborn, copy: ptr<function, Copy>) -> vec2u {
    var child = first;
    var of_first = LEAVES_THE_HUE;
    loop {
        if !mutate_once(&child, copy) {
            if child.slot == last.slot {
                break;
            }
            of_first = child.first_choices;
            child = last;
        }
    }
    return vec2u(of_first, child.first_choices);
}

fn labels_of_child(parent: Labels, first_choices: u32) -> Labels {
    let drift = (first_choices >> 8u) % (2u * HUE_DRIFT + 1u) - HUE_DRIFT;
    let generation = parent.generation + u32(parent.generation != 0xFFFFFFFFu);
    return Labels(parent.founder, generation, (parent.hue + drift) & 0xFFFFu, parent.mark);
}
