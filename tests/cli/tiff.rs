//! The conventions of TIFF's many writers.

use crate::formats::numpy;
use crate::support::Scratch;

const FRAMES: &str = "random = np.random.default_rng(0)
words = random.integers(0, 2**16, (5, 21, 35), 'u2'); grey = (words >> 8).astype('u1'); rgb = np.stack([grey] * 3, -1)
def save(name, stored, wanted=None, **options):
    tifffile.imwrite(f'{name}.tif', stored, **options); np.save(f'{name}.wanted.npy', stored if wanted is None else wanted)
";

#[test]
fn each_gives_its_values() {
    let scratch = Scratch::new();
    let writers = "
line = {'axes': 'TYX', 'cf': 0, 'c0': -32768.0, 'c1': 1.0}
for order in '<>': save(f'signed{ord(order)}', words, words.astype('i4') - 32768, imagej=True, metadata=line, byteorder=order)
save('one_directory', rgb, grey, imagej=True, truncate=True)
spare = np.concatenate([rgb, 255 - rgb[..., :1]], -1)
save('spare', spare, grey, photometric='rgb', extrasamples=['unspecified'])
save('spare_lzw', spare, grey, photometric='rgb', extrasamples=['unspecified'], compression='lzw', predictor=True)
save('palette', words, colormap=np.tile(np.arange(2**16, dtype='u2'), (3, 1)), compression='zlib')
save('inverted', words.astype('f4'), photometric='miniswhite', compression='zlib', predictor=3, tile=(16, 16))
for bits in [10, 12, 14]: save(f'packed{bits}', words >> 16 - bits, bitspersample=bits, photometric='minisblack')
flat = np.full_like(grey, 90); save('jpeg', flat, compression='jpeg', photometric='minisblack', rowsperstrip=16)
Image.fromarray(flat[0]).save('tables.tif', compression='jpeg'); np.save('tables.wanted.npy', flat[:1])
for name, compression in [('reversed', 'packbits'), ('reversed_lzw', 'tiff_lzw'), ('reversed_deflate', 'tiff_adobe_deflate')]:
    Image.fromarray(words[0]).save(f'{name}.tif', compression=compression, tiffinfo={266: 2})
    assert tifffile.TiffFile(f'{name}.tif').pages[0].fillorder == 2; np.save(f'{name}.wanted.npy', words[:1])
Image.fromarray(grey[0]).save('reversed_plain.tif', tiffinfo={266: 2})
np.save('reversed_plain.wanted.npy', np.packbits(np.unpackbits(grey[:1], -1), -1, bitorder='little'))";
    numpy(&scratch, &format!("{FRAMES}{writers}"));
    let names = scratch.list("");
    for stem in names.iter().filter_map(|name| name.strip_suffix(".tif")) {
        let info = scratch.json(&format!("info {stem}.tif --json"));
        assert!(info["missing_frames"] == 0 && info["false_colour"] == false, "{stem}: {info}");
        scratch.ok(&format!("convert {stem}.tif {stem}.npy"));
    }
    let compare = "for path in Path().glob('*.tif'):
    assert np.array_equal(np.load(f'{path.stem}.npy'), np.load(f'{path.stem}.wanted.npy')), path";
    numpy(&scratch, compare);
}

#[test]
fn pages_that_are_not_one_series_of_counts_get_no_verdict() {
    let scratch = Scratch::new();
    let writers = "pairs = np.stack([words, words], 1)
save('imagej', pairs, imagej=True, metadata={'axes': 'TZYX'}); save('ome', pairs, ome=True, metadata={'axes': 'TCYX'})
save('shaped', pairs, photometric='minisblack')
ramp = np.arange(256, dtype='u2') * 257
save('hot', grey, colormap=[ramp, ramp // 2, ramp * 0]); save('shuffled', grey, colormap=[random.permutation(ramp)] * 3)";
    numpy(&scratch, &format!("{FRAMES}{writers}"));
    for name in ["imagej", "ome", "shaped"] {
        scratch.refuses(&format!("info {name}.tif"), &["several channels", "5 and 2"]);
    }
    for name in ["hot", "shuffled"] {
        assert_eq!(scratch.json(&format!("info {name}.tif --json"))["false_colour"], true, "{name}");
    }
}

#[test]
fn deflate_of_any_depth_must_match_its_checksum() {
    let scratch = Scratch::new();
    let writers = "
for name, stored, tile in [('bytes', grey, None), ('floats', words / 3, None), ('tiles', words, (16, 16)), ('rgb', rgb, None)]:
    save(name, stored, compression='zlib', tile=tile); page = tifffile.TiffFile(f'{name}.tif').pages[3]
    file = bytearray(Path(f'{name}.tif').read_bytes()); file[page.dataoffsets[-1] + page.databytecounts[-1] - 1] ^= 1
    Path(f'{name}.tif').write_bytes(file)";
    numpy(&scratch, &format!("{FRAMES}{writers}"));
    for name in ["bytes", "floats", "tiles", "rgb"] {
        scratch.refuses(&format!("convert {name}.tif out.npy"), &["page 4", "garbled"]);
    }
}

#[test]
fn the_stated_interval_has_a_unit() {
    let scratch = Scratch::new();
    let writers =
        "save('imagej', words, imagej=True, metadata={'axes': 'TYX', 'finterval': 4, 'tunit': 'ms', 'fps': 7})
save('ome', words, ome=True, metadata={'axes': 'TYX', 'TimeIncrement': 4000, 'TimeIncrementUnit': '\\u00b5s'})";
    numpy(&scratch, &format!("{FRAMES}{writers}"));
    for name in ["imagej", "ome"] {
        assert_eq!(
            scratch.json(&format!("info {name}.tif --json"))["fps"].as_f64().map(f64::round),
            Some(250.0),
            "{name}"
        );
    }
}
