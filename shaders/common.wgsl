// Bindings and helpers, put in front of every stage. In each dispatch, y is the frame within the batch.
//
// A mask has one bit a pixel. A *run* is a stretch of set bits within one 32-bit word, and is a node of the labelling.
// Two runs start at least two bits apart, so `16 * word + start / 2` numbers the nodes in reading order.

const WORKGROUP = 256u;
const SPATTER_MASK = 0u;
const ZONE_MASK = 1u;

struct Params {
    weights: array<vec4<i32>, 10>,
    // Each is the first x and y within it, then the first past it.
    zone_region: vec4<u32>,
    spatter_region: vec4<u32>,
    // For each level of the search for drops, and then for all.
    drop_thresholds: array<vec4<u32>, 2>,
    drop_cells_before: array<vec4<u32>, 2>,
    taps: i32,
    has_pattern: u32,
    width: u32,
    height: u32,
    row_words: u32,
    frame_pairs: u32,
    flip: u32,
    lo: i32,
    span: i32,
    spatter_threshold: i32,
    zone_from: u32,
    max_side: u32,
    zone_min_area: u32,
    radius_squared: u32,
    has_rise_test: u32,
    // As in the host's `RiseTest`.
    rise_rows_apart: u32,
    rise_low: i32,
    rise_high: i32,
    rise_most_offset: i32,
    rise_shift: u32,
    rise_least: i32,
    // As in the host's `DropSearch`.
    drop_lift: u32,
    drop_floor: i32,
    drop_gain: u32,
    drop_black: u32,
    drop_contrast: u32,
    drop_first_level: u32,
    drop_levels: u32,
    first_spatter: u32,
    spatter_capacity: u32,
}

// Each pair of 16-bit halves is packed as `y << 16 | x` or `h << 16 | w`, so that comparing gives the listing order.
// A patch has its seed, its base and height, and its cells and level in place of the sum and the peak.
struct Record {
    frame: u32,
    origin: u32,
    size: u32,
    sum_low: u32,
    sum_high: u32,
    peak: u32,
}

// One zone a frame, with size 0 where there is none, then the spatters in any order.
struct Results {
    spatters: atomic<u32>,
    records: array<Record>,
}

// A root's own row is its component's top.
struct Extent {
    left: atomic<u32>,
    right: atomic<u32>,
    bottom: atomic<u32>,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> pixel_pairs: array<u32>;
@group(0) @binding(2) var<storage, read_write> grey_quads: array<u32>;
@group(0) @binding(3) var<storage, read_write> masks: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> parents: array<atomic<u32>>;
@group(0) @binding(5) var<storage, read_write> extents: array<Extent>;
@group(0) @binding(6) var<storage, read_write> results: Results;
@group(0) @binding(7) var<storage, read> offset_pairs: array<u32>;
@group(0) @binding(8) var<storage, read_write> cells: array<u32>;

fn count_at(frame: u32, x: u32, y: u32) -> u32 {
    let index = y * params.width + x;
    let pair = pixel_pairs[frame * params.frame_pairs + index / 2u];
    return ((pair >> (16u * (index & 1u))) & 0xffffu) ^ params.flip;
}

// The fixed pattern's offset of a pixel.
fn offset_at(at: vec2<u32>) -> i32 {
    if params.has_pattern == 0u {
        return 0;
    }
    let index = at.y * params.width + at.x;
    return extractBits(bitcast<i32>(offset_pairs[index / 2u]), 16u * (index & 1u), 16u);
}

fn mask_words() -> u32 {
    return params.row_words * params.height;
}

fn mask_start(frame: u32, mask: u32) -> u32 {
    return (2u * frame + mask) * mask_words();
}

// Sets a mask where four pixels of a row pass and lie within a region. The masks start cleared.
fn set_bits(frame: u32, mask: u32, at: vec2<u32>, region: vec4<u32>, passes: vec4<bool>) {
    let x = at.x + vec4(0u, 1u, 2u, 3u);
    let lanes = passes & (x >= region.xxxx) & (x < region.zzzz);
    if any(lanes) && at.y >= region.y && at.y < region.w {
        let bits = dot(vec4<u32>(lanes), vec4(1u, 2u, 4u, 8u));
        atomicOr(&masks[mask_start(frame, mask) + at.y * params.row_words + at.x / 32u], bits << (at.x % 32u));
    }
}

// The position of a mask word's first pixel.
fn word_origin(word: u32) -> vec2<u32> {
    return vec2(32u * (word % params.row_words), word / params.row_words % params.height);
}

// The first bit of each run.
fn run_starts(bits: u32) -> u32 {
    return bits & ~(bits << 1u);
}

// The bits of the run that begins at `start`: adding its first bit carries through them all.
fn run_bits(bits: u32, start: u32) -> u32 {
    return bits & ~(bits + (1u << start));
}

// The node of the run that begins at `start`.
fn run_node(word: u32, start: u32) -> u32 {
    return 16u * word + start / 2u;
}

// The node of the run that holds a set bit.
fn node_at(word: u32, bits: u32, bit: u32) -> u32 {
    return run_node(word, firstLeadingBit(run_starts(bits) & (0xffffffffu >> (31u - bit))));
}

// Follows parents to a root, halving the path. merge.wgsl says why this is safe beside other invocations.
fn find_root(start: u32) -> u32 {
    var node = start;
    var parent = atomicLoad(&parents[node]);
    while parent != node {
        let grandparent = atomicLoad(&parents[parent]);
        if grandparent != parent {
            atomicMin(&parents[node], grandparent);
        }
        node = parent;
        parent = grandparent;
    }
    return node;
}

// (x, y, w, h) of the component whose root is the first of some runs, or zeros if that run is no root.
fn component_box(word: u32, starts: u32) -> vec4<u32> {
    let node = run_node(word, firstTrailingBit(starts));
    if atomicLoad(&parents[node]) != node {
        return vec4(0u);
    }
    let first = vec2(atomicLoad(&extents[node].left), word_origin(word).y);
    let last = vec2(atomicLoad(&extents[node].right), atomicLoad(&extents[node].bottom));
    return vec4(first, last - first + 1u);
}

fn pack(halves: vec2<u32>) -> u32 {
    return (halves.y << 16u) | halves.x;
}

fn unpack(packed: u32) -> vec2<u32> {
    return vec2(packed & 0xffffu, packed >> 16u);
}

// The sum over the sampling box and the peak over the true box, of every `step`th pixel from `first`.
fn sum_and_peak(frame: u32, box: vec4<u32>, first: u32, step: u32) -> vec2<u32> {
    let moved = vec2<i32>(box.xy) - vec2<i32>(box.zw & vec2(1u));
    let sampling_start = vec2<u32>(max(moved, vec2(0)));
    let sampling_end = vec2<u32>(max(moved + vec2<i32>(box.zw), vec2(1)));
    var sum = 0u;
    var peak = 0u;
    for (var index = first; index < box.z * box.w; index += step) {
        let offset = vec2(index % box.z, index / box.z);
        peak = max(peak, count_at(frame, box.x + offset.x, box.y + offset.y));
        let sampled = sampling_start + offset;
        if all(sampled < sampling_end) {
            sum += count_at(frame, sampled.x, sampled.y);
        }
    }
    return vec2(sum, peak);
}

