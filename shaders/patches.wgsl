// Finds the seeds of all levels, and lists the patches that close round them. The host's `method/drops` says what those
// are, and has the same constants. As in spatters.wgsl, the count goes on past the buffer's capacity.

const SEED_REACH = 3;
const BASE_RANK = 2u;
const PATCH_REACH = 31;
const MOST_CELLS = 160u;

fn is_seed(level: Level, at: vec2<i32>, threshold: u32) -> bool {
    let own = cell_at(level, at);
    let up_and_down = max(cell_at(level, at - vec2(0, SEED_REACH)), cell_at(level, at + vec2(0, SEED_REACH)));
    let sideways = max(cell_at(level, at - vec2(SEED_REACH, 0)), cell_at(level, at + vec2(SEED_REACH, 0)));
    if own <= min(up_and_down, sideways) + threshold {
        return false;
    }
    for (var n = 0; n < 9; n++) {
        if cell_at(level, at + vec2(n % 3 - 1, n / 3 - 1)) > own {
            return false;
        }
    }
    return true;
}

// Of the means of the ring's pairs, the least that more than `BASE_RANK` of them do not exceed.
fn base_round(level: Level, at: vec2<i32>) -> u32 {
    var ring = array(vec2(5, 0), vec2(4, 2), vec2(3, 3), vec2(2, 4), vec2(0, 5), vec2(-2, 4), vec2(-3, 3), vec2(-4, 2));
    var means: array<u32, 8>;
    for (var pair = 0; pair < 8; pair++) {
        means[pair] = (cell_at(level, at + ring[pair]) + cell_at(level, at - ring[pair])) / 2u;
    }
    var base = 0xffffu;
    for (var pair = 0; pair < 8; pair++) {
        var not_above = 0u;
        for (var other = 0; other < 8; other++) {
            not_above += u32(means[other] <= means[pair]);
        }
        if not_above > BASE_RANK {
            base = min(base, means[pair]);
        }
    }
    return base;
}

struct Patch {
    first: vec2<i32>,
    last: vec2<i32>,
    // None, if it does not close.
    cells: u32,
}

fn grow(level: Level, seed: vec2<i32>, cut: u32) -> Patch {
    let peak = cell_at(level, seed);
    // A cell's place is counted from the corner of the seed's reach, in rows of 64.
    var places: array<u32, MOST_CELLS>;
    var seen: array<u32, 128>;
    places[0] = 65u * u32(PATCH_REACH);
    seen[places[0] / 32u] = 1u << (places[0] % 32u);
    var grown = Patch(seed, seed, 1u);
    for (var step = 0u; step < 9u * grown.cells; step++) {
        let place = places[step / 9u] + step % 3u + 64u * (step % 9u / 3u) - 65u;
        let away = vec2(i32(place % 64u), i32(place / 64u)) - PATCH_REACH;
        let at = seed + away;
        let value = cell_at(level, at);
        let bit = 1u << (place % 32u);
        if any(at < vec2(0)) || any(at >= level.size) || value <= cut || (seen[place / 32u] & bit) != 0u {
            continue;
        }
        let is_brighter = value > peak || (value == peak && place < places[0]);
        if is_brighter || grown.cells == MOST_CELLS || any(abs(away) >= vec2(PATCH_REACH)) {
            return Patch(seed, seed, 0u);
        }
        seen[place / 32u] |= bit;
        places[grown.cells] = place;
        grown = Patch(min(grown.first, at), max(grown.last, at), grown.cells + 1u);
    }
    return grown;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    var number = 0u;
    while number < LEVELS && id.x >= cells_before(number + 1u) {
        number++;
    }
    if number < params.drop_first_level || number >= params.drop_levels {
        return;
    }
    let level = level_of(id.y, number);
    let index = i32(id.x - cells_before(number));
    let seed = vec2(index % level.size.x, index / level.size.x);
    let threshold = params.drop_thresholds[number / 4u][number % 4u];
    if !is_seed(level, seed, threshold) {
        return;
    }
    let base = base_round(level, seed);
    let behind = max(base, params.drop_black) - min(base, params.drop_black);
    let peak = cell_at(level, seed);
    if peak <= base + threshold + behind * params.drop_contrast / 16u {
        return;
    }
    let grown = grow(level, seed, (base + peak) / 2u);
    if grown.cells == 0u {
        return;
    }
    let slot = atomicAdd(&results.spatters, 1u);
    if slot < params.spatter_capacity {
        results.records[params.first_spatter + slot] = Record(
            id.y,
            pack(vec2<u32>(grown.first)),
            pack(vec2<u32>(grown.last - grown.first + 1)),
            pack(vec2<u32>(seed)),
            pack(vec2(base, peak - base)),
            pack(vec2(grown.cells, number)),
        );
    }
}
