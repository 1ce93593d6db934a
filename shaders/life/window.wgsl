// What both ways of advancing share. A thread has a strip, 64 cells wide and some rows tall, and sees it through
// a window that is 16 cells wider on each side, so that it needs nothing from the threads beside it.

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> cells: array<u32>;
@group(0) @binding(2) var<storage, read_write> next: array<vec2u>;

struct Strip {
    pair: u32,
    top: i32,
    // One past its last row. Not below `top` for a thread that has no strip.
    bottom: i32,
    // The columns of the window that can hold life, and those of the strip that are cells.
    window_mask: vec3u,
    strip_mask: vec2u,
}

fn strip_of(number: u32) -> Strip {
    let pair = number % pairs_across();
    let top = min(number / pairs_across() * settings.strip_rows, band.rows);
    let west = i32(64u * pair);
    let between_walls = vec3u(columns_inside(west - 16), columns_inside(west + 16), columns_inside(west + 48));
    return Strip(
        pair,
        i32(top),
        i32(min(top + settings.strip_rows, band.rows)),
        select(between_walls, vec3u(0xFFFFFFFFu), is_torus()),
        vec2u(columns_inside(west), columns_inside(west + 32)),
    );
}

// 32 cells from any column, going round the torus as often as it takes.
fn wrapped_cells(start: u32, west: i32) -> u32 {
    var x = wrapped(west, world_width());
    var found = 0u;
    for (var count = 0u; count < 32u;) {
        let piece = min(32u - x % 32u, world_width() - x);
        found |= ((cells[start + x / 32u] >> (x % 32u)) & lowest_bits(i32(piece))) << count;
        count += piece;
        x = select(x + piece, 0u, x + piece == world_width());
    }
    return found;
}

// Nothing lives beyond a wall, in any generation.
fn within_walls(window: vec3u, strip: Strip, row: i32) -> vec3u {
    return select(vec3u(0u), window & strip.window_mask, in_world(vec2i(0, row)));
}

fn load_window(strip: Strip, row: i32) -> vec3u {
    let start = row_start(row);
    let west = i32(64u * strip.pair);
    var window: vec3u;
    if strip.pair != 0u && u32(west) + 80u <= world_width() {
        let first = start + 2u * strip.pair;
        let words = vec4u(cells[first - 1u], cells[first], cells[first + 1u], cells[first + 2u]);
        window = (words.xyz >> vec3u(16u)) | (words.yzw << vec3u(16u));
    } else {
        window = vec3u(wrapped_cells(start, west - 16), wrapped_cells(start, west + 16), wrapped_cells(start, west + 48));
    }
    return within_walls(window, strip, row);
}

fn west_neighbours(window: vec3u) -> vec3u {
    return (window << vec3u(1u)) | (vec3u(0u, window.xy) >> vec3u(31u));
}

fn east_neighbours(window: vec3u) -> vec3u {
    return (window >> vec3u(1u)) | (vec3u(window.yz, 0u) << vec3u(31u));
}

fn cells_of_strip(window: vec3u, strip: Strip) -> vec2u {
    return ((window.xy >> vec2u(16u)) | (window.yz << vec2u(16u))) & strip.strip_mask;
}

fn births_and_deaths(strip: Strip, before: vec3u, after: vec3u) -> vec2u {
    let lived = cells_of_strip(before, strip);
    let living = cells_of_strip(after, strip);
    let changes = countOneBits(vec4u(living & ~lived, lived & ~living));
    return changes.xz + changes.yw;
}

// Writes a row's new cells, and returns its births and deaths where they are wanted.
fn store_row(strip: Strip, row: i32, before: vec3u, after: vec3u) -> vec2u {
    next[(u32(row) + HALO) * pairs_across() + strip.pair] = cells_of_strip(after, strip);
    if tick.counts_events == 0u {
        return vec2u(0u);
    }
    return births_and_deaths(strip, before, after);
}
