//! Runs the filter on the tiles that may hold spatter.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::bitmap::{Bitmap, set_bits};
use super::kernel::{BAND, Greys, Kernel, Tile};
use super::lanes::{STRIP, bits_within};
use super::rise_mask::RiseMask;
use super::screen::Screen;
use crate::method::{Rect, Region};

/// Fills the spatter mask, which must be empty, for the frame that the screen and the rise mask last read.
#[simd]
pub(super) fn fill<S: Simd>(
    simd: S,
    kernel: &Kernel<'_>,
    screen: &Screen,
    rises: Option<&RiseMask>,
    words: &[u16],
    zone: Option<Rect>,
    mask: &mut Bitmap,
) {
    let (lanes, tile_width) = (S::u16s::LEN, S::f32s::LEN);
    let Region { columns, rows } = &kernel.region;
    let mut greys = Greys::new(simd);
    let is_unseen = |tile: Tile| {
        let farthest = |centre: u16, from: usize, side: usize| {
            usize::from(centre).abs_diff(from).max(usize::from(centre).abs_diff(from + side - 1))
        };
        zone.map(Rect::centre).is_some_and(|[zone_x, zone_y]| {
            farthest(zone_x, tile.x, tile_width).pow(2) + farthest(zone_y, tile.top(), STRIP).pow(2)
                < kernel.unseen_radius.pow(2)
        })
    };
    let strips = rows.start / STRIP..rows.end.div_ceil(STRIP);
    for band in strips.clone().step_by(BAND) {
        for x in (columns.start / lanes * lanes..columns.end).step_by(lanes) {
            let (of_band, inside) = (band..strips.end.min(band + BAND), bits_within(columns, x));
            let suspects = match rises {
                Some(rises) => rises.suspects(x, lanes, of_band, inside),
                None => screen.suspects(simd, x, of_band, inside),
            };
            for (x, suspects) in [(x, suspects.left), (x + tile_width, suspects.right)] {
                greys.clear();
                for tile in set_bits(suspects).map(|strip| Tile { x, band, strip }).filter(|&tile| !is_unseen(tile)) {
                    let rising = rises.map_or(&[u32::MAX; STRIP][..], |rises| rises.strip(x, lanes, band + tile.strip));
                    let allowed =
                        std::array::from_fn(|row| u64::from(rising[row] >> (x % lanes)) & bits_within(columns, x));
                    kernel.filter_tile(simd, words, tile, allowed, &mut greys, mask);
                }
            }
        }
    }
}
