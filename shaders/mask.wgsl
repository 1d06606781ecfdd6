// The four directional LoG filters, their minimum and the threshold, four pixels at a time.

fn quad_word(frame: u32, column: i32, y: i32) -> u32 {
    let row_quads = 8u * params.row_words;
    // A negative position wraps to a large one.
    if u32(column) >= row_quads || u32(y) >= params.height {
        return 0u;
    }
    return grey_quads[(frame * params.height + u32(y)) * row_quads + u32(column)];
}

// The grey of four pixels from any position on, 0 outside the frame.
fn greys_at(frame: u32, at: vec2<i32>) -> vec4<i32> {
    var quad = quad_word(frame, at.x >> 2u, at.y);
    let shift = 8u * u32(at.x & 3);
    if shift != 0u {
        quad = (quad >> shift) | (quad_word(frame, (at.x >> 2u) + 1, at.y) << (32u - shift));
    }
    return vec4<i32>((vec4(quad) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u));
}

fn response(frame: u32, at: vec2<i32>, direction: vec2<i32>) -> vec4<i32> {
    var sum = vec4(0);
    for (var tap = 0; tap < params.taps; tap++) {
        sum += params.weights[tap >> 2u][tap & 3] * greys_at(frame, at + tap * direction);
    }
    return sum;
}

// The rise test's sum of the nine counts round a pixel, less the fixed pattern.
fn sum_of_nine(frame: u32, x: u32, y: i32) -> i32 {
    let top = u32(clamp(y, 1, i32(params.height) - 2) - 1);
    var sum = 0;
    for (var n = 0u; n < 9u; n++) {
        let at = vec2(x + n % 3u - 1u, top + n / 3u);
        let count = clamp(i32(count_at(frame, at.x, at.y)), params.rise_low, params.rise_high);
        sum += (count - params.rise_low) >> params.rise_shift;
        sum -= clamp(offset_at(at), -params.rise_most_offset, params.rise_most_offset) >> params.rise_shift;
    }
    return sum;
}

fn passes_rise_test(frame: u32, x: u32, y: i32) -> bool {
    let apart = i32(params.rise_rows_apart);
    let others = max(sum_of_nine(frame, x, y - apart), sum_of_nine(frame, x, y + apart));
    return sum_of_nine(frame, x, y) - params.rise_least > others;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let row_quads = 8u * params.row_words;
    let at = vec2<i32>(vec2(4u * (id.x % row_quads), id.x / row_quads));
    if u32(at.y) < params.spatter_region.y || u32(at.y) >= params.spatter_region.w {
        return;
    }
    // The minimum only falls, so nearly every invocation leaves after one direction.
    var directions = array(vec2(0, 1), vec2(0, -1), vec2(1, 0), vec2(-1, 0));
    let threshold = vec4(params.spatter_threshold);
    var least = vec4(0x7fffffff);
    for (var index = 0; index < 4; index++) {
        least = min(least, response(id.y, at, directions[index]));
        if all(least <= threshold) {
            return;
        }
    }
    var passes = least > threshold;
    for (var lane = 0u; lane < 4u && params.has_rise_test != 0u; lane++) {
        let x = u32(at.x) + lane;
        let stays = passes[lane] && x >= 1u && x + 1u < params.width && passes_rise_test(id.y, x, at.y);
        // FXC rejects a store to `passes[lane]`.
        passes = select(passes, vec4(stays), vec4(0u, 1u, 2u, 3u) == vec4(lane));
    }
    set_bits(id.y, SPATTER_MASK, vec2<u32>(at), params.spatter_region, passes);
}
