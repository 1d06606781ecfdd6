//! Every format, as other people's writers save it.

use std::process::Command;
use std::sync::LazyLock;

use weldscope::frames::{Error, Recording, Source};

use crate::support::{Scratch, assert_refused, cells};

fn with_containers() -> Scratch {
    let scratch = Scratch::new();
    scratch.ok("simulate w.npy --frames 12 --size 70x45 --spatter 900");
    scratch.python(["-m", "containers", "w.npy", "all"]);
    scratch
}

/// The name and bytes of each container, or of the first file of one that is a folder.
static FILES: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
    let scratch = with_containers();
    let first_in = |name: &str| {
        scratch.list(name).into_iter().find(|file| file.contains('1')).map(|file| format!("{name}/{file}"))
    };
    let paths =
        scratch.list("all").into_iter().map(|name| format!("all/{name}")).map(|name| first_in(&name).unwrap_or(name));
    paths.map(|path| (path[4..].to_owned(), scratch.bytes(&path))).collect()
});

fn features(scratch: &Scratch, input: &str) -> Vec<Vec<String>> {
    cells(&scratch.ok(&format!("features {input} --radius 3"))).into_iter().map(|row| row[..7].to_vec()).collect()
}

pub fn numpy(scratch: &Scratch, code: &str) -> String {
    let imports = "from containers import *";
    scratch.python(["-c", &format!("{imports}; w = np.load('w.npy') if Path('w.npy').exists() else None\n{code}")])
}

pub fn ffmpeg(scratch: &Scratch, args: &str) {
    let args = format!("-v error {args}");
    assert!(Command::new("ffmpeg").args(args.split(' ')).current_dir(scratch.path("")).status().unwrap().success());
}

#[test]
fn every_lossless_container_gives_the_same_features_and_values() {
    let scratch = with_containers();
    scratch.write("w.raw", &scratch.bytes("w.npy")[128..]);
    ffmpeg(&scratch, "-f rawvideo -pix_fmt gray16le -s 70x45 -i w.raw -c:v ffv1 all/ffv1.mkv");
    ffmpeg(&scratch, "-f rawvideo -pix_fmt gray14le -s 70x45 -r 500 -i w.raw -c:v rawvideo all/gray14.nut");
    scratch.write("all/misnamed.ptw", scratch.bytes("all/lzw.tif"));
    let expected = features(&scratch, "w.npy");
    assert!(expected.iter().any(|row| row[2] != "0"));
    assert_eq!(features(&scratch, "w.raw --size 70x45"), expected);
    for name in scratch.list("all") {
        assert_eq!(features(&scratch, &format!("all/{name}")), expected, "{name}");
        let info = scratch.json(&format!("info all/{name} --json"));
        let is_timed = [".seq", ".csq", "film.ptw", "fff", "rjpeg"].iter().any(|ending| name.ends_with(ending));
        assert_eq!(
            (info["fps"].as_f64().map(f64::round), &info["missing_frames"]),
            (is_timed.then_some(125.0), &0.into()),
            "{name}"
        );
        scratch.ok(&format!("convert all/{name} back/{name}.npy"));
    }
    numpy(&scratch, "for path in Path('back').iterdir(): assert np.array_equal(np.load(path), w), path");
}

#[test]
fn jpeg_ls_decodes_as_charls_does() {
    let scratch = Scratch::new();
    numpy(
        &scratch,
        "random = np.random.default_rng(0); blocks, decoded = [], []
for index in range(60):
    spread, near = [0.3, 3, 300, 30000][index % 4], [0, 1, 5, 20, 200][index % 5]
    frame = random.normal([0, 9000, 65535][index % 3], spread, (23, 57)) * (random.random((23, 1)) < 0.7)
    frame = frame.clip(0, 65535).astype('u2')
    blocks.append(fff_block(frame, index, 4, near=near))
    decoded.append(imagecodecs.jpegls_decode(imagecodecs.jpegls_encode(frame, level=near)))
Path('near.csq').write_bytes(b''.join(blocks)); np.save('w.npy', decoded)",
    );
    scratch.ok("convert near.csq back.npy");
    assert!(scratch.bytes("back.npy")[128..] == scratch.bytes("w.npy")[128..]);
}

#[test]
fn floats_keep_their_units_whatever_the_range() {
    let scratch = Scratch::new();
    scratch.ok("simulate w.npy --frames 20");
    numpy(
        &scratch,
        "f = w / 8 - 100; np.save('half.npy', f.astype('f2')); f[3, 5, 5:8] = np.nan, np.inf, -np.inf; np.save('gaps.npy', f)",
    );
    let peak = |input: &str| features(&scratch, input)[10][6].parse::<f64>().unwrap();
    let expected = peak("w.npy") / 8.0 - 100.0;
    for input in ["half.npy", "gaps.npy", "gaps.npy --range -200 1000", "gaps.npy --range -30 100"] {
        assert!((peak(input) - expected).abs() < 0.3, "{input}");
    }
}

#[test]
fn a_recording_that_was_cut_off_gives_its_whole_frames() {
    let scratch = with_containers();
    let whole = features(&scratch, "w.npy --range 500 4000 --setup published");
    for name in [
        "int32.npy",
        "film.ptw",
        "plain.seq",
        "lossless.csq",
        "plain.tif",
        "imagej.tif",
        "lzw.tif",
        "pillow.tif",
        "deflated.npz",
        "stored.npz",
    ] {
        let bytes = scratch.bytes(&format!("all/{name}"));
        scratch.write("cut", &bytes[..bytes.len() * 7 / 10]);
        let found = features(&scratch, "cut --range 500 4000 --setup published");
        assert!((7..=9).contains(&found.len()) && found == whole[..found.len()], "{name}: {}", found.len());
        assert!(scratch.analyze("cut")["notes"].to_string().contains("cut off"), "{name}");
    }
    scratch.write("all/png/frame (12).png", &scratch.bytes("all/png/frame (12).png")[..500]);
    std::fs::remove_file(scratch.path("all/png/frame (5).png")).unwrap();
    let info = scratch.json("info all/png --json");
    assert_eq!([&info["frames"], &info["missing_frames"]], [10, 2]);
    for out in ["copy.npy", "-"] {
        let said = scratch.run(&format!("convert all/png {out}")).stderr;
        assert!(String::from_utf8_lossy(&said).contains("at least 2 in all"), "{out}");
    }
    scratch.write("all/optris/4.csv", "1,2,3\n4,5,6\n");
    scratch.refuses("features all/optris", &["all/optris", "4.csv", "3x2"]);
}

#[test]
fn false_colour_gets_no_verdict_and_grey_is_read() {
    let scratch = Scratch::new();
    scratch.ok("simulate w.npy --frames 70 --size 64x48");
    numpy(
        &scratch,
        "grey = (w // 48).astype('u1'); colour = np.stack([grey, grey // 4, 100 - grey // 3], -1); colour[0] = 0
Image.fromarray(np.stack([grey, grey // 2, grey // 5], -1)[9]).save('glow.png')
np.save('grey.npy', grey[9]); Image.fromarray(grey[9]).convert('RGBA').save('grey.png'); Image.fromarray(grey[9]).save('grey.jpg')
for name in ['colour.png', 'colour.jpg']: Image.fromarray(colour[9]).save(name)
tifffile.imwrite('colour.tif', colour); Path('frames').mkdir()
for index, frame in enumerate(colour): Image.fromarray(frame).save(f'frames/{index}.png')",
    );
    ffmpeg(&scratch, "-i frames/%d.png -c:v mjpeg colour.avi");
    for name in ["colour.png", "colour.jpg", "colour.tif", "colour.avi", "frames"] {
        scratch.judges(&format!("{name} --model builtin"), "none", "false-colour");
    }
    scratch.write("through.csv", scratch.bytes("out/frames/features.csv"));
    scratch.judges("through.csv --model builtin", "none", "false-colour");
    assert_eq!(features(&scratch, "grey.png"), features(&scratch, "grey.npy"));
    for of_camera in ["grey.jpg", "glow.png"] {
        assert_eq!(scratch.json(&format!("info {of_camera} --json"))["false_colour"], false);
    }
    assert_refused(
        &scratch.command("info colour.avi").env("PATH", "").output().unwrap(),
        &["colour.avi", "needs ffmpeg"],
    );
    scratch.refuses("convert frames frames/0.png", &["input folder"]);
}

#[test]
fn other_formats_are_refused_by_name_and_wrong_text_by_line() {
    let scratch = Scratch::new();
    for (content, words) in [
        (&b"\xed\xfe\0\0N\0o\0r\0"[..], ["NorPix", "TIFF"]),
        (b"AFF\0\0\0", ["Agema", "TIFF"]),
        (b"FLIR ATS-US File\0", [".ats", ".seq"]),
        (b"\xffIRB\0VARIOCAM", [".irb", "text"]),
        (b"\x89HDF\r\n\x1a\n", ["HDF5", "np.save"]),
        (b"\x01\x02\x03\x04", ["not a recording", "--size"]),
        (b"1,2,3\r\n4,x,6\r\n7,8,9\r\n", ["line 2", "\"x\""]),
        (b"1,x,3\n4,5,6\n", ["line 1", "\"x\""]),
        (b"1,2,3\n4,5,6\n7,8\n", ["line 3", "2 values"]),
        (b"3,3\n1,2,3\n4,5,6\n", ["line 1", "3x2"]),
    ] {
        scratch.write("a.seq", content);
        scratch.refuses("info a.seq", &["a.seq", words[0], words[1]]);
    }
}

#[test]
fn bitmaps_of_any_depth_are_read_and_none_that_is_cut_off() {
    let scratch = Scratch::new();
    numpy(
        &scratch,
        "grey = np.random.default_rng(0).integers(0, 256, (1, 9, 13), 'u1'); np.save('w.npy', grey)
for mode in ['L', 'P', 'RGB', 'RGBA']: Image.fromarray(grey[0]).convert(mode).save(f'{mode}.bmp')",
    );
    for mode in ["L", "P", "RGB", "RGBA"] {
        scratch.ok(&format!("convert {mode}.bmp {mode}.npy"));
        assert_eq!(scratch.bytes(&format!("{mode}.npy"))[128..], scratch.bytes("w.npy")[128..], "{mode}");
        let bytes = scratch.bytes(&format!("{mode}.bmp"));
        scratch.write("cut.bmp", &bytes[..bytes.len() - 9]);
        scratch.refuses("info cut.bmp", &["cut off"]);
    }
}

#[test]
fn an_array_with_time_last_is_refused_and_wide_frames_can_be_had() {
    let scratch = Scratch::new();
    numpy(&scratch, "a = np.zeros((32, 40, 200), 'u2'); np.savez('last.npz', a); np.save('wide.npy', a[..., None])");
    scratch.refuses("info last.npz", &["last axis", "moveaxis"]);
    scratch.ok("convert wide.npy ours.npy");
    assert_eq!(scratch.json("info ours.npy --json")["width"], 200);
    assert_eq!(numpy(&scratch, "print(np.load('ours.npy').shape)").trim(), "(32, 40, 200)");
}

#[test]
fn a_stored_npz_must_match_its_checksum() {
    let scratch = Scratch::new();
    scratch.ok("simulate w.npy --frames 90");
    numpy(&scratch, "np.savez('w.npz', w)");
    assert_eq!(features(&scratch, "w.npz"), features(&scratch, "w.npy"));
    let mut bytes = scratch.bytes("w.npz");
    bytes[5_000_000] ^= 1;
    scratch.write("w.npz", bytes);
    for command in ["analyze w.npz --out out", "features w.npz --range 500 4000 --threads 4", "convert w.npz back.npy"]
    {
        scratch.refuses(command, &["checksum"]);
    }
}

/// The last frames lie past 4 GiB of a sparse file.
#[test]
#[cfg(unix)]
fn positions_past_32_bits_are_read() {
    let scratch = Scratch::new();
    numpy(
        &scratch,
        "frame = np.arange(1024 * 1024).reshape(1024, 1024).astype('u2'); count = 2100
for name, saved in [('a.npy', np.lib.format.open_memmap), ('a.tif', tifffile.memmap)]:
    options = {'mode': 'w+'} if name == 'a.npy' else {'bigtiff': True, 'photometric': 'minisblack'}
    saved(name, dtype='u2', shape=(count, 1024, 1024), **options)[-1] = frame
block = fff_block(frame, 0, 2)
with open('a.seq', 'wb') as file:
    for index in range(count):
        file.seek(index * len(block)); file.write(block if index == count - 1 else block[:1500])",
    );
    for name in ["a.npy", "a.tif", "a.seq"] {
        let file = std::fs::File::open(scratch.path(name)).unwrap();
        let size = file.metadata().unwrap().len();
        let mut recording = Recording::open(&Source::new(file, size)).unwrap();
        assert!(size > 1 << 32 && recording.info().frames == 2100, "{name}");
        let last = pollster::block_on(recording.frames(2099..2100)).unwrap().get(0);
        assert!(last.words.iter().enumerate().all(|(index, &word)| word == index as u16), "{name}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_claim_of_terabytes_is_refused_in_little_memory() {
    let scratch = with_containers();
    numpy(
        &scratch,
        "def changed(name, old, new): Path(name).write_bytes(Path('all', name).read_bytes().replace(old, new, 1))
changed('int16.npy', b'(12, 45, 70), }        ', b'(9999999999, 45, 70), }')
changed('film.ptw', struct.pack('<2I', 70 * 45, 12), struct.pack('<2I', 70 * 45, 2**32 - 1))
changed('plain.seq', struct.pack('<3H', 2, 70, 45), struct.pack('<3H', 2, 65535, 65535))
changed('packbits.tif', struct.pack('<2H2I', 256, 4, 1, 70), struct.pack('<2H2I', 256, 4, 1, 2**32 - 1))",
    );
    for name in ["int16.npy", "film.ptw", "plain.seq", "packbits.tif"] {
        let mut capped = Command::new("sh");
        capped.args([
            "-c",
            "ulimit -v 2000000; exec \"$0\" features \"$1\" --threads 2",
            env!("CARGO_BIN_EXE_weldscope"),
            name,
        ]);
        assert_refused(&capped.current_dir(scratch.path("")).output().unwrap(), &[name]);
    }
}

#[test]
fn a_file_that_shrinks_gives_an_error() {
    for (name, bytes) in FILES.iter().filter(|(name, _)| !name.contains('/')) {
        let mut file = tempfile::tempfile().unwrap();
        std::io::Write::write_all(&mut file, bytes).unwrap();
        let mut recording = Recording::open(&Source::new(file.try_clone().unwrap(), bytes.len() as u64)).unwrap();
        file.set_len(bytes.len() as u64 / 3).unwrap();
        assert!(pollster::block_on(recording.frames(0..12)).is_err(), "{name}");
    }
}

#[test]
fn seeded_truncations_and_mutations_never_panic() {
    let mut state = 1u64;
    let mut random = |below: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % below
    };
    for (name, original) in FILES.iter() {
        let mut refused = 0;
        for round in 0..300 {
            let mut bytes = original.clone();
            for _ in 0..round % 4 {
                // Headers lie at either end.
                let near = random(original.len().min([64, 500, usize::MAX][round % 3]));
                bytes[if random(4) == 0 { original.len() - 1 - near } else { near }] =
                    [0, 0xff, random(256) as u8][random(3)];
            }
            bytes.truncate(if round % 4 == 0 { random(original.len()) } else { usize::MAX });
            let read = Recording::open(&bytes.into()).and_then(|mut recording| {
                let frames = recording.info().frames;
                pollster::block_on(recording.frames(0..frames)).map(|read| assert_eq!(read.len(), frames))
            });
            assert!(!matches!(read, Err(Error::NoSuchFrame(_))), "{name}");
            refused += usize::from(read.is_err());
        }
        assert!(refused > 0, "{name}");
    }
}
