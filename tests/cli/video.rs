//! Video keeps its values, and its timestamps show its holes.

use serde_json::json;

use crate::formats::{ffmpeg, numpy};
use crate::support::Scratch;

/// 600 frames of 64x48 pixels, as `8.raw` and `10.raw`.
fn with_noise() -> Scratch {
    let scratch = Scratch::new();
    numpy(
        &scratch,
        "for bits, kind in [(8, 'u1'), (10, '<u2')]:
    np.random.default_rng(0).integers(0, 2**bits, (600, 48, 64)).astype(kind).tofile(f'{bits}.raw')",
    );
    scratch
}

const GREY: &str = "-f rawvideo -pix_fmt gray -s 64x48";

#[test]
fn timestamps_show_holes_at_any_rate_and_none_in_a_whole_video() {
    let scratch = with_noise();
    let lose = "-vf select=not(eq(n\\,150)+between(n\\,300\\,306)) -vsync passthrough";
    for (fps, name, codec) in [
        (30, "avi", "rawvideo"),
        (150, "mkv", "ffv1"),
        (750, "mkv", "ffv1"),
        (1000, "mkv", "ffv1"),
        (2000, "mkv", "ffv1"),
        (2000, "mov", "png"),
        (240, "mp4", "mpeg4 -bf 2"),
        (30, "ts", "mpeg2video -bf 2"),
    ] {
        ffmpeg(&scratch, &format!("-y {GREY} -r {fps} -i 8.raw -c:v {codec} whole.{name}"));
        ffmpeg(&scratch, &format!("-y {GREY} -r {fps} -i 8.raw {lose} -c:v {codec} holes.{name}"));
        let [whole, holes] = ["whole", "holes"].map(|stem| scratch.json(&format!("info {stem}.{name} --json")));
        assert_eq!([&whole["frames"], &whole["missing_frames"]], [600, 0], "{fps} {name}");
        assert_eq!([&holes["frames"], &holes["missing_frames"]], [592, 8], "{fps} {name}");
        assert_eq!(holes["gaps"][1], json!({"after_frame": 298, "missing": 7}), "{fps} {name}");
        assert!(holes["fps"].is_null());
    }
}

#[test]
fn trimming_and_sound_make_no_holes() {
    let scratch = with_noise();
    ffmpeg(&scratch, &format!("{GREY} -r 30 -i 8.raw -c:v mpeg4 -bf 3 whole.mp4"));
    ffmpeg(&scratch, &format!("{GREY} -r 30 -i 8.raw -f lavfi -i sine=d=25 -c:v mjpeg sound.avi"));
    assert_eq!(scratch.json("info sound.avi --json")["missing_frames"], 0);
    for part in ["-ss 3.21", "-t 4", "-t 4.04", "-t 4.07", "-ss 7 -t 2.5"] {
        ffmpeg(&scratch, &format!("-y {part} -i whole.mp4 -c copy part.mp4"));
        assert_eq!(scratch.json("info part.mp4 --json")["missing_frames"], 0, "{part}");
    }
}

#[test]
fn a_video_that_was_cut_off_lacks_frames() {
    let scratch = with_noise();
    for (name, options) in [("a.avi", "rawvideo"), ("a.mkv", "ffv1"), ("a.mov", "png -movflags faststart")] {
        ffmpeg(&scratch, &format!("{GREY} -i 8.raw -c:v {options} {name}"));
        let bytes = scratch.bytes(name);
        scratch.write(name, &bytes[..bytes.len() * 7 / 10]);
        let info = scratch.json(&format!("info {name} --json"));
        let least = if name == "a.mkv" { 1 } else { 170 };
        assert!((least..190).contains(&info["missing_frames"].as_u64().unwrap()), "{name}: {info}");
    }
}

#[test]
fn counts_keep_their_depth_and_range() {
    let scratch = with_noise();
    numpy(
        &scratch,
        "for bits, kind in [(8, 'u1'), (10, '<u2')]:
    grey = np.fromfile(f'{bits}.raw', kind).reshape(600, -1)[:9]; np.save(f'{bits}.npy', grey)
    for name, value in [('neutral', 2 ** (bits - 1)), ('tinted', 2 ** (bits - 2))]:
        np.hstack([grey, np.full_like(grey, value)[:, : 32 * 48]]).tofile(f'{name}{bits}.raw')
    np.hstack([grey] * 3).tofile(f'planes{bits}.raw'); np.hstack([grey, grey // 2, grey // 2]).tofile(f'green{bits}.raw')",
    );
    for (bits, raw, format, is_coloured) in [
        (10, "", "gray10le", false),
        (8, "neutral", "yuv420p -color_range tv", false),
        (8, "neutral", "yuv420p -color_range pc", false),
        (10, "neutral", "yuv420p10le -color_range tv", false),
        (10, "planes", "gbrp10le", false),
        (8, "tinted", "yuv420p", true),
        (10, "tinted", "yuv420p10le", true),
        (10, "green", "gbrp10le", true),
    ] {
        ffmpeg(
            &scratch,
            &format!("-y -f rawvideo -s 64x48 -pix_fmt {format} -i {raw}{bits}.raw -vframes 9 -c:v ffv1 a.mkv"),
        );
        assert_eq!(scratch.json("info a.mkv --json")["false_colour"], is_coloured, "{raw} {format}");
        scratch.ok("convert a.mkv a.npy");
        assert!(
            is_coloured || scratch.bytes("a.npy")[128..] == scratch.bytes(&format!("{bits}.npy"))[128..],
            "{format}"
        );
    }
}
