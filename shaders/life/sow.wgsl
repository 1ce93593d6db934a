// Fills the band with a random soup. Writes: cells, each word by one thread.

@group(0) @binding(0) var<uniform> sowing: Sowing;
@group(0) @binding(1) var<storage, read_write> cells: array<u32>;

@compute @workgroup_size(THREADS)
fn sow(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let place = tile_corner(group) + spot_in_tile(thread, n);
        if !is_word_of_band(place) {
            continue;
        }
        var word = 0u;
        for (var bit = 0u; bit < 32u; bit++) {
            let site = vec2u(32u * u32(place.x) + bit, band.first_row + u32(place.y));
            word |= u32(happens(sowing.density, draw(SOUP, site, 0u).x)) << bit;
        }
        cells[row_start(place.y) + u32(place.x)] = word & columns_inside(32 * place.x);
    }
}
