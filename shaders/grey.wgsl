// Scales counts to grey, four pixels to a word. Rows are padded with zeros to a multiple of 32 pixels.

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let row_quads = 8u * params.row_words;
    let y = id.x / row_quads;
    if y >= params.height {
        return;
    }
    let first = 4u * (id.x % row_quads);
    var quad = 0u;
    for (var lane = 0u; lane < 4u; lane++) {
        if first + lane < params.width {
            let above_lo = clamp(i32(count_at(id.y, first + lane, y)) - params.lo, 0, params.span);
            quad |= (255u * u32(above_lo) / u32(max(params.span, 1))) << (8u * lane);
        }
    }
    grey_quads[8u * mask_words() * id.y + id.x] = quad;
}
