//! Draws what a setup finds in the frames that it was calibrated on.

use std::convert::Infallible;

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::ascii::FONT_7X14;
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Circle, Line, PrimitiveStyle, Rectangle};
use embedded_graphics::text::Text;
use pollster::block_on;
use weldscope_detect::{CountRange, Detection, Detector, Plan, Rect, Settings};
use weldscope_frames::{Frame, Frames};

use super::picture::{Palette, pool_edges};
use crate::error::{Error, Result};
use crate::words::counted;

/// The longer side of each of the four panels.
const PANEL: usize = 560;
const CAPTION: usize = 26;
const GAP: usize = 12;
/// The fixed pattern is drawn round a middle grey, with room for three times the usual offset either way.
const NO_OFFSET_SHADE: f32 = 110.0;
const USUAL_OFFSET_SHADES: f32 = 35.0;
const SPATTER: Rgb888 = Rgb888::new(0x4f, 0xe3, 0xff);
const ZONE: Rgb888 = Rgb888::new(0x7d, 0xff, 0x8a);
const POOL: Rgb888 = Rgb888::new(0xff, 0x7a, 0xe6);
const REGION: Rgb888 = Rgb888::new(0xf8, 0xd9, 0x48);
const STUCK: Rgb888 = Rgb888::new(0xff, 0x50, 0x50);
const LEGEND: [(&str, Rgb888); 6] = [
    ("spot, which counts if it flies", SPATTER),
    ("zone", ZONE),
    ("melt pool", POOL),
    ("exclusion circle", Rgb888::WHITE),
    ("region, covered box", REGION),
    ("stuck pixel", STUCK),
];

struct Canvas {
    size: Size,
    pixels: Vec<[u8; 3]>,
}

impl OriginDimensions for Canvas {
    fn size(&self) -> Size {
        self.size
    }
}

impl DrawTarget for Canvas {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(&mut self, pixels: I) -> std::result::Result<(), Infallible> {
        let bounds = self.bounding_box();
        for Pixel(at, colour) in pixels.into_iter().filter(|pixel| bounds.contains(pixel.0)) {
            self.pixels[at.y as usize * self.size.width as usize + at.x as usize] =
                [colour.r(), colour.g(), colour.b()];
        }
        Ok(())
    }
}

/// Four panels, in which frames are all drawn to one scale.
struct Sheet<'a> {
    canvas: Canvas,
    plan: &'a Plan,
    scale: f32,
    panel: Rectangle,
}

impl<'a> Sheet<'a> {
    fn new(plan: &'a Plan) -> Self {
        let (width, height) = (plan.size().width(), plan.size().height());
        let scale = PANEL as f32 / width.max(height) as f32;
        let panel = Size::new((width as f32 * scale).ceil() as u32, (height as f32 * scale).ceil() as u32);
        let size = Size::new((2 * PANEL + 3 * GAP) as u32, 2 * panel.height + (3 * CAPTION + GAP) as u32);
        let canvas = Canvas { size, pixels: vec![[24, 26, 32]; (size.width * size.height) as usize] };
        Self { canvas, plan, scale, panel: Rectangle::new(Point::zero(), panel) }
    }

    fn write(&mut self, text: &str, at: Point, colour: Rgb888) -> Point {
        let Ok(end) = Text::new(text, at, MonoTextStyle::new(&FONT_7X14, colour)).draw(&mut self.canvas);
        end
    }

    /// Shrinking keeps each block's brightest, so that no spatter is lost.
    fn start_panel(&mut self, index: usize, caption: &str, shades: &[u8]) {
        let top = CAPTION + index / 2 * (CAPTION + self.panel.size.height as usize);
        self.panel.top_left = Point::new((GAP + index % 2 * (PANEL + GAP)) as i32, top as i32);
        self.write(caption, self.panel.top_left - Point::new(0, 7), Rgb888::WHITE);
        let (size, scale, panel) = (self.plan.size(), self.scale, self.panel);
        let block = |at: i32, side: usize| {
            let first = ((at as f32 / scale) as usize).min(side - 1);
            first..(((at + 1) as f32 / scale) as usize).clamp(first + 1, side)
        };
        let shade = |at: Point| {
            let rows = block(at.y, size.height()).map(|y| &shades[y * size.width()..][block(at.x, size.width())]);
            let shade = rows.flatten().copied().max().unwrap_or(0);
            Rgb888::new(shade, shade, shade)
        };
        let Ok(()) = self.canvas.fill_contiguous(&panel, panel.points().map(|at| shade(at - panel.top_left)));
        if let Some([x, y, w, h]) = self.plan.setup().region {
            self.frame_box(Rect { x, y, w, h }, 0, REGION);
        }
        self.plan.covered().iter().for_each(|&rect| self.frame_box(rect, 0, REGION));
    }

    fn point(&self, [x, y]: [f32; 2]) -> Point {
        self.panel.top_left + Point::new((x * self.scale) as i32, (y * self.scale) as i32)
    }

    /// A box stands off from its spot, so as not to hide it.
    fn frame_box(&mut self, Rect { x, y, w, h }: Rect, gap: i32, colour: Rgb888) {
        let corners = [[x, y], [x + w, y + h]].map(|corner| self.point(corner.map(f32::from)));
        let shape = Rectangle::with_corners(corners[0], corners[1]).offset(gap);
        let Ok(()) =
            shape.into_styled(PrimitiveStyle::with_stroke(colour, 1)).draw(&mut self.canvas.clipped(&self.panel));
    }

    fn mark(&mut self, frame: Frame<'_>, found: &Detection) {
        found.spatters.iter().for_each(|blob| self.frame_box(blob.rect, 3, SPATTER));
        let Some(zone) = found.zone else { return };
        self.frame_box(zone.rect, 1, ZONE);
        for [x, y, end_x, end_y] in pool_edges(self.plan, frame, found).into_iter().map(|edge| edge.map(f32::from)) {
            let line = Line::new(self.point([x, y]), self.point([end_x, end_y]));
            let Ok(()) =
                line.into_styled(PrimitiveStyle::with_stroke(POOL, 1)).draw(&mut self.canvas.clipped(&self.panel));
        }
        let diameter = (2.0 * self.plan.setup().exclusion_radius as f32 * self.scale).min(4.0 * PANEL as f32) as u32;
        let circle = Circle::with_center(self.point(zone.rect.centre().map(|at| f32::from(at) + 0.5)), diameter);
        let style = PrimitiveStyle::with_stroke(Rgb888::WHITE, 1);
        let Ok(()) = circle.into_styled(style).draw(&mut self.canvas.clipped(&self.panel));
    }
}

/// The busiest frame, the quietest, all spatter at once, and the sensor's flaws.
pub(super) fn png(settings: &Settings, samples: Frames<'_>) -> Result<Vec<u8>> {
    let (size, encoding) = (samples.size(), samples.encoding());
    let range =
        CountRange::of_values(settings.range.ok_or_else(|| Error::invalid("calibration gave no range"))?, encoding)?;
    let plan = Plan::new(settings, size, encoding, range)?;
    let found = block_on(Detector::cpu().detect(&plan, samples))?;
    let shades_of = |index: usize| Palette::new(&plan, samples.get(index)).shades(samples.get(index));

    let mut sheet = Sheet::new(&plan);
    let activity = |index: &usize| (found[*index].zone.is_some(), found[*index].spatters.len());
    let extremes = [(0..found.len()).max_by_key(activity), (0..found.len()).min_by_key(activity)];
    for (panel, (index, name)) in extremes.into_iter().flatten().zip(["Busiest", "Quietest"]).enumerate() {
        let zone = if found[index].zone.is_some() { "a zone" } else { "no zone" };
        let caption = format!("{name} frame: {zone} and {}", counted(found[index].spatters.len(), "spot"));
        sheet.start_panel(panel, &caption, &shades_of(index));
        sheet.mark(samples.get(index), &found[index]);
    }

    let mut brightest = vec![0; size.pixels()];
    for index in 0..samples.len() {
        brightest.iter_mut().zip(shades_of(index)).for_each(|(brightest, shade)| *brightest = shade.max(*brightest));
    }
    let spatters = found.iter().flat_map(|found| &found.spatters);
    let caption = format!("{} at once: {}", counted(samples.len(), "frame"), counted(spatters.clone().count(), "spot"));
    sheet.start_panel(2, &caption, &brightest);
    spatters.for_each(|blob| sheet.frame_box(blob.rect, 3, SPATTER));

    let offsets = settings.sensor.as_ref().and_then(|sensor| sensor.offsets(encoding));
    let stuck = counted(plan.stuck_pixels().len(), "stuck pixel");
    let caption = format!("{}, and {stuck}", if offsets.is_some() { "The fixed pattern" } else { "No fixed pattern" });
    let offsets = offsets.unwrap_or_else(|| vec![0; size.pixels()]);
    let usual = offsets.iter().map(|&offset| f32::from(offset).abs()).sum::<f32>() / offsets.len() as f32;
    let shades: Vec<u8> = offsets
        .iter()
        .map(|&offset| (NO_OFFSET_SHADE + USUAL_OFFSET_SHADES * f32::from(offset) / usual.max(1.0)) as u8)
        .collect();
    sheet.start_panel(3, &caption, &shades);
    plan.stuck_pixels().for_each(|[x, y]| sheet.frame_box(Rect { x: x as u16, y: y as u16, w: 1, h: 1 }, 3, STUCK));

    let start = Point::new(GAP as i32, sheet.canvas.size.height as i32 - 14);
    LEGEND.into_iter().fold(start, |at, (name, colour)| sheet.write(&format!("[] {name}    "), at, colour));
    let (mut bytes, Canvas { size, pixels }) = (Vec::new(), sheet.canvas);
    let mut encoder = png::Encoder::new(&mut bytes, size.width, size.height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(pixels.as_flattened()))
        .expect("the size fits the pixels");
    Ok(bytes)
}
