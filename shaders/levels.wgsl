// Where the levels of the search for drops lie. Each frame has its levels end to end, from the finest.

const LEVELS = 5u;

struct Level {
    start: u32,
    size: vec2<i32>,
}

fn level_size(level: u32) -> vec2<i32> {
    return vec2<i32>((vec2(params.width, params.height) + (1u << level) - 1u) >> vec2(level));
}

// The cells of all finer levels.
fn cells_before(level: u32) -> u32 {
    return params.drop_cells_before[level / 4u][level % 4u];
}

fn level_of(frame: u32, level: u32) -> Level {
    return Level(frame * cells_before(LEVELS) + cells_before(level), level_size(level));
}

// Outside a level, each cell is the nearest that is inside.
fn cell_at(level: Level, at: vec2<i32>) -> u32 {
    let inside = clamp(at, vec2(0), level.size - 1);
    return cells[level.start + u32(inside.y * level.size.x + inside.x)];
}
