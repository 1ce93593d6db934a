// Advances a rule that only counts neighbours by GENERATIONS, with one read and one write of the world.
// A thread walks down its strip, and each generation follows one row behind the one before it, in registers.
// Each generation spoils one more cell at both ends of the window, which has 16 to spare.
//
// Reads: cells (with halo). Writes: next, each pair of words by the one thread whose strip has it.

// A sum for each of a window's cells, one binary digit to a member.
struct Sum {
    ones: vec3u,
    twos: vec3u,
}

fn add(a: vec3u, b: vec3u, c: vec3u) -> Sum {
    return Sum(a ^ b ^ c, (a & b) | (c & (a ^ b)));
}

// What a generation remembers of the two rows that it has last been given.
struct Stage {
    above: Sum,
    level: Sum,
    middle: vec3u,
}

fn pick(digit: vec3u, if_clear: vec3u, if_set: vec3u) -> vec3u {
    return (if_clear & ~digit) | (if_set & digit);
}

// Bit `sum` or the next one of `outcomes`, by `ones`, spread over whole words.
fn outcome(outcomes: u32, sum: u32, ones: vec3u) -> vec3u {
    return pick(ones, vec3u(0u - ((outcomes >> sum) & 1u)), vec3u(0u - ((outcomes >> (sum + 1u)) & 1u)));
}

fn look_up(outcomes: u32, low: Sum, high: Sum) -> vec3u {
    let under_four = pick(low.twos, outcome(outcomes, 0u, low.ones), outcome(outcomes, 2u, low.ones));
    let under_eight = pick(low.twos, outcome(outcomes, 4u, low.ones), outcome(outcomes, 6u, low.ones));
    return pick(high.twos, pick(high.ones, under_four, under_eight), outcome(outcomes, 8u, low.ones));
}

// Takes the next row, and returns the next generation of the row above it. Sums are of all nine cells.
fn feed(stage: ptr<function, Stage>, row: vec3u) -> vec3u {
    let earlier = *stage;
    let below = add(west_neighbours(row), row, east_neighbours(row));
    *stage = Stage(earlier.level, below, row);

    let units = add(earlier.above.ones, earlier.level.ones, below.ones);
    let pairs = add(earlier.above.twos, earlier.level.twos, below.twos);
    let carry = pairs.ones & units.twos;
    let low = Sum(units.ones, pairs.ones ^ units.twos);
    let high = Sum(pairs.twos ^ carry, pairs.twos & carry);
    if IS_CONWAY != 0u {
        return (low.ones & low.twos & ~high.ones) | (~low.ones & ~low.twos & high.ones & earlier.middle);
    }
    return pick(earlier.middle, look_up(settings.birth, low, high), look_up(settings.survival << 1u, low, high));
}

// As `feed`, for a generation that is not stored. It returns the cells of `row`, and counts them if all generations
// are counted and the row is the strip's own.
fn pass_on(stage: ptr<function, Stage>, below: vec3u, strip: Strip, row: i32, events: ptr<function, vec2u>) -> vec3u {
    let before = (*stage).middle;
    let after = within_walls(feed(stage, below), strip, row);
    if (tick.counts_events > 1u) & (row >= strip.top) & (row < strip.bottom) {
        *events += births_and_deaths(strip, before, after);
    }
    return after;
}

@compute @workgroup_size(THREADS)
fn advance(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    const DEPTH = i32(GENERATIONS);
    let strip = strip_of(thread_in_pass(group, thread));
    // Four variables and no array, so that they stay in registers.
    var first: Stage;
    var second: Stage;
    var third: Stage;
    var last: Stage;
    var events = vec2u(0u);
    if strip.top < strip.bottom {
        var ahead = load_window(strip, strip.top - DEPTH);
        for (var row = strip.top - DEPTH; row < strip.bottom + DEPTH; row++) {
            var window = ahead;
            // Asked for a row early, so that it arrives while this one is worked on.
            ahead = load_window(strip, min(row + 1, strip.bottom + DEPTH - 1));
            if DEPTH > 1 {
                window = pass_on(&first, window, strip, row - 1, &events);
            }
            if DEPTH > 2 {
                window = pass_on(&second, window, strip, row - 2, &events);
            }
            if DEPTH > 3 {
                window = pass_on(&third, window, strip, row - 3, &events);
            }
            let before = last.middle;
            window = feed(&last, window);
            if row - DEPTH >= strip.top {
                events += store_row(strip, row - DEPTH, before, window);
            }
        }
    }
    report_events(thread, vec3u(events, 0u));
}
