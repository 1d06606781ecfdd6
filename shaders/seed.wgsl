// Makes each run a component of its own. Only these nodes are ever read, so the buffers need no clearing.

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= mask_words() {
        return;
    }
    let word = mask_start(id.y, id.z) + id.x;
    let bits = atomicLoad(&masks[word]);
    for (var starts = run_starts(bits); starts != 0u; starts &= starts - 1u) {
        let start = firstTrailingBit(starts);
        let node = run_node(word, start);
        let origin = word_origin(word);
        atomicStore(&parents[node], node);
        atomicStore(&extents[node].left, origin.x + start);
        atomicStore(&extents[node].right, origin.x + firstLeadingBit(run_bits(bits, start)));
        atomicStore(&extents[node].bottom, origin.y);
    }
}
