// One workgroup picks a frame's welding zone and measures it.
//
// A rank is (~area, origin, size), and the least wins. It is settled one part at a time, with a barrier after each.
// Every part is stored inverted, since workgroup memory starts at zero.

var<workgroup> best: array<atomic<u32>, 3>;
var<workgroup> sum_low: atomic<u32>;
var<workgroup> sum_high: atomic<u32>;
var<workgroup> peak: atomic<u32>;

fn ranks_before(a: vec3<u32>, b: vec3<u32>) -> bool {
    return a.x < b.x || (a.x == b.x && (a.y < b.y || (a.y == b.y && a.z < b.z)));
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    var rank = vec3(0xffffffffu);
    for (var index = id.x; index < mask_words(); index += WORKGROUP) {
        let word = mask_start(id.y, ZONE_MASK) + index;
        for (var starts = run_starts(atomicLoad(&masks[word])); starts != 0u; starts &= starts - 1u) {
            let box = component_box(word, starts);
            let candidate = vec3(~(box.z * box.w), pack(box.xy), pack(box.zw));
            if ranks_before(candidate, rank) {
                rank = candidate;
            }
        }
    }

    var tied = true;
    for (var part = 0; part < 3; part++) {
        if tied {
            atomicMax(&best[part], ~rank[part]);
        }
        workgroupBarrier();
        let settled = ~atomicLoad(&best[part]);
        tied = tied && rank[part] == settled;
    }
    let winner = ~vec3(atomicLoad(&best[0]), atomicLoad(&best[1]), atomicLoad(&best[2]));
    var zone = vec4(0u);
    if ~winner.x >= max(params.zone_min_area, 1u) {
        zone = vec4(unpack(winner.y), unpack(winner.z));
    }

    // A large zone's sum needs more than 32 bits, so its halves are added apart.
    let measured = sum_and_peak(id.y, zone, id.x, WORKGROUP);
    atomicAdd(&sum_low, measured.x & 0xffffu);
    atomicAdd(&sum_high, measured.x >> 16u);
    atomicMax(&peak, measured.y);
    workgroupBarrier();
    if id.x == 0u {
        results.records[id.y] =
            Record(id.y, pack(zone.xy), pack(zone.zw), atomicLoad(&sum_low), atomicLoad(&sum_high), atomicLoad(&peak));
    }
}
