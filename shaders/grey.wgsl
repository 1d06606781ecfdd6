// Reads each pixel once: its count gives the zone mask, and less the fixed pattern it gives grey, four pixels to a word.
// Rows are padded with zeros to a multiple of 32 pixels.

// Four 16-bit numbers from any index on, given the three pairs that they can lie in.
fn four_of(pairs: vec3<u32>, index: u32) -> vec4<u32> {
    let aligned = select(pairs.xy, (pairs.xy >> vec2(16u)) | (pairs.yz << vec2(16u)), (index & 1u) == 1u);
    return (aligned.xxyy >> vec4(0u, 16u, 0u, 16u)) & vec4(0xffffu);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let row_quads = 8u * params.row_words;
    let at = vec2(4u * (id.x % row_quads), id.x / row_quads);
    if at.y >= params.height {
        return;
    }
    let index = at.y * params.width + at.x;
    let pair = min(index / 2u + vec3(0u, 1u, 2u), vec3(params.frame_pairs - 1u));
    let own = pair + id.y * params.frame_pairs;
    let counts = four_of(vec3(pixel_pairs[own.x], pixel_pairs[own.y], pixel_pairs[own.z]), index) ^ vec4(params.flip);
    set_bits(id.y, ZONE_MASK, at, params.zone_region, counts >= vec4(params.zone_from));

    var corrected = vec4<i32>(counts);
    if params.has_pattern != 0u {
        let offsets = four_of(vec3(offset_pairs[pair.x], offset_pairs[pair.y], offset_pairs[pair.z]), index);
        corrected -= bitcast<vec4<i32>>(offsets << vec4(16u)) >> vec4(16u);
    }
    let greys = 255u * vec4<u32>(clamp(corrected - params.lo, vec4(0), vec4(params.span))) / u32(max(params.span, 1));
    let in_frame = at.x + vec4(0u, 1u, 2u, 3u) < vec4(params.width);
    grey_quads[8u * mask_words() * id.y + id.x] = dot(select(vec4(0u), greys, in_frame), vec4(1u) << vec4(0u, 8u, 16u, 24u));
}
