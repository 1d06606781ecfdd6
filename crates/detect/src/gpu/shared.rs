//! The structs that the shaders share with the host.

use bytemuck::{Pod, Zeroable};

use crate::method::drops::{DropSearch, Patch, cells_before};
use crate::method::{Blob, Plan, Rect, Region, RiseTest};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Params {
    weights: [[i32; 4]; 10],
    zone_region: [u32; 4],
    spatter_region: [u32; 4],
    drop_thresholds: [u32; 8],
    drop_cells_before: [u32; 8],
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
    rise_rows_apart: u32,
    rise_low: i32,
    rise_high: i32,
    rise_most_offset: i32,
    rise_shift: u32,
    rise_least: i32,
    drop_lift: u32,
    drop_floor: i32,
    drop_gain: u32,
    drop_black: u32,
    drop_contrast: u32,
    drop_first_level: u32,
    drop_levels: u32,
    first_spatter: u32,
    spatter_capacity: u32,
    padding: [u32; 2],
}

impl Params {
    pub fn new(plan: &Plan, frames: usize, spatter_capacity: usize) -> Self {
        let (setup, taps) = (&plan.setup, plan.filter.weights());
        let rise_test = RiseTest::new(plan);
        let has_rise_test = rise_test.is_some().into();
        let rise_test = rise_test.unwrap_or_default();
        let search = DropSearch::new(plan).unwrap_or_default();
        let corners = |Region { columns, rows }| [columns.start, rows.start, columns.end, rows.end].map(|at| at as u32);
        let mut weights = [[0; 4]; 10];
        weights.as_flattened_mut()[..taps.len()].copy_from_slice(taps);
        Self {
            weights,
            taps: taps.len() as i32,
            zone_region: corners(plan.region.clone()),
            spatter_region: corners(plan.spatter_region()),
            has_pattern: plan.offsets.is_some().into(),
            width: plan.size.width() as u32,
            height: plan.size.height() as u32,
            row_words: plan.size.width().div_ceil(32) as u32,
            frame_pairs: plan.size.pixels().div_ceil(2) as u32,
            flip: plan.encoding.flip.into(),
            lo: plan.range.lo(),
            span: plan.range.span(),
            spatter_threshold: plan.response_threshold(),
            zone_from: plan.least_zone_count().map_or(u32::MAX, u32::from),
            max_side: setup.spatter_max_side,
            zone_min_area: setup.zone_min_area,
            radius_squared: setup.exclusion_radius.pow(2),
            has_rise_test,
            rise_rows_apart: rise_test.rows_apart as u32,
            rise_low: rise_test.low,
            rise_high: rise_test.high,
            rise_most_offset: rise_test.most_offset,
            rise_shift: rise_test.shift,
            rise_least: rise_test.least_rise,
            drop_thresholds: std::array::from_fn(|level| search.thresholds.get(level).map_or(0, |&least| least.into())),
            drop_cells_before: std::array::from_fn(|level| cells_before(plan.size, level) as u32),
            drop_lift: search.lift.into(),
            drop_floor: search.floor,
            drop_gain: search.gain,
            drop_black: search.black.into(),
            drop_contrast: search.contrast,
            drop_first_level: search.levels.start as u32,
            drop_levels: search.levels.end as u32,
            padding: [0; 2],
            first_spatter: frames as u32,
            spatter_capacity: spatter_capacity as u32,
        }
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Record {
    pub frame: u32,
    origin: u32,
    size: u32,
    sum_low: u32,
    sum_high: u32,
    peak: u32,
}

fn halves(packed: u32) -> [u16; 2] {
    [packed as u16, (packed >> 16) as u16]
}

impl Record {
    fn rect(self) -> Rect {
        let [[x, y], [w, h]] = [self.origin, self.size].map(halves);
        Rect { y, x, h, w }
    }

    pub fn blob(self) -> Option<Blob> {
        let sum = (u64::from(self.sum_high) << 16) + u64::from(self.sum_low);
        (self.size != 0).then(|| Blob::new(self.rect(), sum, self.peak as u16))
    }

    pub fn patch(self) -> Patch {
        let [seed, [base, height], [cells, level]] = [self.sum_low, self.sum_high, self.peak].map(halves);
        Patch { level: level as u8, seed, rect: self.rect(), cells, base, height }
    }
}

#[cfg(test)]
mod tests {
    use weldscope_shaders::STAGES;

    use super::*;

    macro_rules! assert_same_layout {
        ($name:ident: $($field:ident)*) => {{
            let module = naga::front::wgsl::parse_str(STAGES[0].source).unwrap();
            let (_, found) = module.types.iter().find(|(_, t)| t.name.as_deref() == Some(stringify!($name))).unwrap();
            let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("not a struct") };
            let in_wgsl: Vec<_> = members.iter().map(|m| (m.name.as_deref().unwrap(), m.offset as usize)).collect();
            assert_eq!(in_wgsl, [$((stringify!($field), std::mem::offset_of!($name, $field))),*]);
            assert_eq!(*span as usize, size_of::<$name>());
        }};
    }

    #[test]
    fn structs_are_laid_out_as_in_wgsl() {
        assert_same_layout!(Record: frame origin size sum_low sum_high peak);
        assert_same_layout!(Params: weights zone_region spatter_region drop_thresholds drop_cells_before
            taps has_pattern width height row_words
            frame_pairs flip lo span spatter_threshold zone_from max_side zone_min_area radius_squared has_rise_test
            rise_rows_apart rise_low rise_high rise_most_offset rise_shift rise_least drop_lift drop_floor
            drop_gain drop_black drop_contrast drop_first_level drop_levels first_spatter spatter_capacity);
    }
}
