//! One file a format, each recognised by its content.

mod fff;
mod fortran;
mod jpeg;
mod jpeg_ls;
pub(crate) mod npy;
mod npz;
mod png;
mod ptw;
pub(crate) mod series;
mod text;
mod tiff;

use crate::layout::Layout;
use crate::{Error, Result, Source};

/// A signature's position and bytes.
type Signature = (usize, &'static [u8]);

type Reader = fn(&Source) -> Result<Layout>;

const READERS: [(&[u8], Reader); 10] = [
    (npy::MAGIC, npy::open),
    (npz::MAGIC, npz::open),
    (b"CED", ptw::open),
    (fff::MAGIC, fff::open),
    (b"\xff\xd8\xff", jpeg::open),
    (b"\x89PNG", png::open),
    (b"II*\0", tiff::open),
    (b"MM\0*", tiff::open),
    (b"II+\0", tiff::open),
    (b"MM\0+", tiff::open),
];

const TO_TIFF: &str = "export the frames as 16-bit TIFF";
const FROM_HDF5: &str = "save its frames with NumPy: np.save(\"weld.npy\", h5py.File(name)[dataset][:])";
const REFUSED: [(Signature, &str, &str); 9] = [
    ((0, b"\xed\xfe\0\0"), "a NorPix StreamPix sequence, not a FLIR one", TO_TIFF),
    ((0, b"AFF\0"), "an Agema AFF file, not a FLIR FFF sequence", TO_TIFF),
    ((0, b"AIO"), "an Agema variant of PTW", TO_TIFF),
    ((0, b"FLIR ATS"), "a FLIR ResearchIR .ats file", "export it as a .seq file, or as 16-bit TIFF"),
    ((0, b"\xffIRB\0"), "an InfraTec .irb file", "export the frames from IRBIS as ASCII text"),
    ((0, b"\x89HDF\r\n"), "an HDF5 file", FROM_HDF5),
    ((512, b"\x89HDF\r\n"), "an HDF5 file", FROM_HDF5),
    ((0, b"MATLAB "), "a MATLAB file", "save its frames as .npy, or as 16-bit TIFF"),
    ((0, b"\x1f\x8b\x08"), "compressed with gzip", "unpack it"),
];

/// AVI, MP4 and QuickTime, Matroska, WMV, MPEG, FLV, NUT, Y4M and GIF.
const VIDEOS: [Signature; 12] = [
    (8, b"AVI "),
    (4, b"ftyp"),
    (4, b"moov"),
    (4, b"mdat"),
    (4, b"wide"),
    (0, b"\x1a\x45\xdf\xa3"),
    (0, b"\x30\x26\xb2\x75"),
    (0, b"\0\0\x01\xba"),
    (0, b"FLV\x01"),
    (0, b"nut/multimedia"),
    (0, b"YUV4MPEG2"),
    (0, b"GIF8"),
];

pub(crate) fn open(source: &Source) -> Result<Layout> {
    let head = source.bytes(0, 1024)?;
    let has = |(at, signature): Signature| head.get(at..).is_some_and(|rest| rest.starts_with(signature));
    if let Some((_, open)) = READERS.iter().find(|(magic, _)| head.starts_with(magic)) {
        return open(source);
    }
    if let Some((_, what, advice)) = REFUSED.iter().find(|(signature, ..)| has(*signature)) {
        return Err(Error::Unsupported(format!("this is {what}, which weldscope does not read; {advice}")));
    }
    match head.as_slice() {
        [] => Err(Error::Empty),
        _ if VIDEOS.into_iter().any(has) => Err(Error::Video),
        [0xff, 0xfe, b' '..=b'~', 0, ..] | [0xfe, 0xff, 0, b' '..=b'~', ..] => {
            Err(Error::Unsupported("this is UTF-16 text; save it as UTF-8".into()))
        }
        _ if head.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace() || *byte == 0x1a) => {
            text::open(source)
        }
        _ => Err(Error::UnknownFormat),
    }
}
