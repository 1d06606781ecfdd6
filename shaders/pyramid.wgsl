// One level of the search for drops: the frame, or every other cell of the level before, blurred by 1, 2, 1.
// The host puts `LEVEL` in front.

fn unblurred(frame: u32, at: vec2<i32>) -> u32 {
    let inside = vec2<u32>(clamp(at, vec2(0), level_size(LEVEL) - 1));
    if LEVEL > 0u {
        return cell_at(level_of(frame, max(LEVEL, 1u) - 1u), 2 * vec2<i32>(inside));
    }
    let floor = u32(clamp(params.drop_floor + offset_at(inside), 0, 0xffff));
    let lifted = min(count_at(frame, inside.x, inside.y) + params.drop_lift, 0xffffu);
    return min(max(lifted, floor) - floor, 0xffffu >> params.drop_gain) << params.drop_gain;
}

// Each mean rounds up, as the CPU's instruction does.
fn blurred(before: u32, own: u32, after: u32) -> u32 {
    return (((before + after + 1u) >> 1u) + own + 1u) >> 1u;
}

fn column(frame: u32, at: vec2<i32>) -> u32 {
    return blurred(unblurred(frame, at - vec2(0, 1)), unblurred(frame, at), unblurred(frame, at + vec2(0, 1)));
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let level = level_of(id.y, LEVEL);
    let at = vec2(i32(id.x) % level.size.x, i32(id.x) / level.size.x);
    if at.y < level.size.y {
        cells[level.start + id.x] = blurred(column(id.y, at - vec2(1, 0)), column(id.y, at), column(id.y, at + vec2(1, 0)));
    }
}
