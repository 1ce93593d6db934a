// Joins what a model file's routine gives for each site: sums for the census, or maxima for a field's range.
//
// Reads: sites (with halo). Writes: the totals, by atomics.

// A thread joins its own sites first, since a workgroup's threads queue for each atomic. A sum has two words.
var<private> of_strip: array<vec2u, OUTPUTS>;

fn put(place: vec2i, total: u32, value: u32) {
    let so_far = of_strip[total];
    if TAKES_GREATEST {
        of_strip[total].x = max(so_far.x, value);
    } else {
        of_strip[total] = so_far + vec2u(value, u32(so_far.x > ~value));
    }
}

fn hand_over(total: u32) {
    if TAKES_GREATEST {
        tally_greatest(total, of_strip[total].x);
    } else {
        tally_wide(total, of_strip[total]);
    }
}

fn visit_strip(strip: u32, thread: u32) {
    open_tally(thread);
    visit_sites(strip);
    hand_over_all();
    close_tally(thread);
}
