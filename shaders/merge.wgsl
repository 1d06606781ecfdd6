// Joins each run to those that touch it from the left and from above, in a lock-free union-find.
//
// Why there is no race, whatever the order of invocations, and with relaxed atomics only:
//
// 1. The masks and seeds come from earlier dispatches, so they are complete and visible. This dispatch changes only
//    `parents`, only through atomicMin, and no invocation waits for another.
// 2. A parent only falls, and never exceeds its node. So there are no cycles, and every loop ends: each round of
//    `find_root` or `unite` moves to a smaller node.
// 3. Nothing is joined wrongly: any value offered to a parent was reached from a touching run by following parents.
// 4. No link is lost: every value that `parents[n]` ever held ends in n's tree. By induction on n, since all those values
//    are below n. If `unite` replaces one, atomicMin hands it the value replaced, and it goes on to unite that with
//    the new one, both below n. If `find_root` replaces one, the new value was once the parent of an earlier one.
// 5. A stale load is harmless: it gives a value that the parent once held, which 4 covers. `unite` ends only when two
//    paths have met, or when its atomicMin, which always acts on the latest value, has found a true root and linked it.
//
// So each component ends as one tree. Its root is its smallest node, on every run and every device.

fn unite(first: u32, second: u32) {
    var a = find_root(first);
    var b = find_root(second);
    while a != b {
        let high = max(a, b);
        let low = min(a, b);
        let replaced = atomicMin(&parents[high], low);
        if replaced == high {
            return;
        }
        a = find_root(replaced);
        b = find_root(low);
    }
}

// Unites a node with each run of a word that has a bit in `reach`.
fn unite_within(node: u32, word: u32, reach: u32) {
    let bits = atomicLoad(&masks[word]);
    for (var touched = run_starts(bits & reach); touched != 0u; touched &= touched - 1u) {
        unite(node, node_at(word, bits, firstTrailingBit(touched)));
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= mask_words() {
        return;
    }
    let word = mask_start(id.y, id.z) + id.x;
    let bits = atomicLoad(&masks[word]);
    let column = id.x % params.row_words;
    for (var starts = run_starts(bits); starts != 0u; starts &= starts - 1u) {
        let start = firstTrailingBit(starts);
        let node = run_node(word, start);
        let run = run_bits(bits, start);
        // These two are 0 unless the run reaches that end of its word.
        let to_left = run << 31u;
        let to_right = run >> 31u;
        if id.x >= params.row_words {
            let above = word - params.row_words;
            unite_within(node, above, run | (run << 1u) | (run >> 1u));
            if column > 0u {
                unite_within(node, above - 1u, to_left);
            }
            if column + 1u < params.row_words {
                unite_within(node, above + 1u, to_right);
            }
        }
        if column > 0u {
            unite_within(node, word - 1u, to_left);
        }
    }
}
