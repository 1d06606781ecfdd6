// Widens each root's extent to hold all its runs.
//
// There is no race: roots were settled by the last dispatch, and minima and maxima give one result in any order.

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= mask_words() {
        return;
    }
    let word = mask_start(id.y, id.z) + id.x;
    for (var starts = run_starts(atomicLoad(&masks[word])); starts != 0u; starts &= starts - 1u) {
        let node = run_node(word, firstTrailingBit(starts));
        let root = find_root(node);
        if root != node {
            atomicMin(&extents[root].left, atomicLoad(&extents[node].left));
            atomicMax(&extents[root].right, atomicLoad(&extents[node].right));
            atomicMax(&extents[root].bottom, atomicLoad(&extents[node].bottom));
        }
    }
}
