// Lists the small components outside the exclusion circle.
//
// The count goes on past the buffer's capacity, so the host learns the size that it needed and runs the batch again.

fn is_excluded(box: vec4<u32>, frame: u32) -> bool {
    let zone_size = unpack(results.records[frame].size);
    let zone_centre = unpack(results.records[frame].origin) + zone_size / 2u;
    let apart = vec2<i32>(box.xy + box.zw / 2u) - vec2<i32>(zone_centre);
    return zone_size.x != 0u && u32(dot(apart, apart)) <= params.radius_squared;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= mask_words() {
        return;
    }
    let word = mask_start(id.y, SPATTER_MASK) + id.x;
    for (var starts = run_starts(atomicLoad(&masks[word])); starts != 0u; starts &= starts - 1u) {
        let box = component_box(word, starts);
        if box.z == 0u || max(box.z, box.w) > params.max_side || is_excluded(box, id.y) {
            continue;
        }
        let slot = atomicAdd(&results.spatters, 1u);
        if slot < params.spatter_capacity {
            let measured = sum_and_peak(id.y, box, 0u, 1u);
            results.records[params.first_spatter + slot] =
                Record(id.y, pack(box.xy), pack(box.zw), measured.x, 0u, measured.y);
        }
    }
}
