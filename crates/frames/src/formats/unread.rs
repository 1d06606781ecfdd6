//! Formats that are not read here, but are known well enough to say what to do with them.

use crate::Error;

struct Signature {
    position: usize,
    bytes: &'static [u8],
}

const fn at(position: usize, bytes: &'static [u8]) -> Signature {
    Signature { position, bytes }
}

impl Signature {
    fn is_in(&self, head: &[u8]) -> bool {
        head.get(self.position..).is_some_and(|rest| rest.starts_with(self.bytes))
    }
}

struct Refused {
    signature: Signature,
    what: &'static str,
    advice: &'static str,
}

const TO_TIFF: &str = "export the frames as 16-bit TIFF";
const FROM_HDF5: &str = "save its frames with NumPy: np.save(\"weld.npy\", h5py.File(name)[dataset][:])";

const REFUSED: [Refused; 9] = [
    Refused { signature: at(0, b"\xed\xfe\0\0"), what: "a NorPix StreamPix sequence, not a FLIR one", advice: TO_TIFF },
    Refused { signature: at(0, b"AFF\0"), what: "an Agema AFF file, not a FLIR FFF sequence", advice: TO_TIFF },
    Refused { signature: at(0, b"AIO"), what: "an Agema variant of PTW", advice: TO_TIFF },
    Refused {
        signature: at(0, b"FLIR ATS"),
        what: "a FLIR ResearchIR .ats file",
        advice: "export it as a .seq file, or as 16-bit TIFF",
    },
    Refused {
        signature: at(0, b"\xffIRB\0"),
        what: "an InfraTec .irb file",
        advice: "export the frames from IRBIS as ASCII text",
    },
    Refused { signature: at(0, b"\x89HDF\r\n"), what: "an HDF5 file", advice: FROM_HDF5 },
    // MATLAB's newer files are HDF5 behind a header of their own.
    Refused { signature: at(512, b"\x89HDF\r\n"), what: "an HDF5 file", advice: FROM_HDF5 },
    Refused {
        signature: at(0, b"MATLAB "),
        what: "a MATLAB file",
        advice: "save its frames as .npy, or as 16-bit TIFF",
    },
    Refused { signature: at(0, b"\x1f\x8b\x08"), what: "compressed with gzip", advice: "unpack it" },
];

const VIDEOS: [Signature; 15] = [
    at(8, b"AVI "),
    // MP4 and QuickTime.
    at(4, b"ftyp"),
    at(4, b"moov"),
    at(4, b"mdat"),
    at(4, b"wide"),
    at(4, b"free"),
    // Matroska.
    at(0, b"\x1a\x45\xdf\xa3"),
    // WMV.
    at(0, b"\x30\x26\xb2\x75"),
    // MPEG.
    at(0, b"\0\0\x01\xba"),
    // MXF.
    at(0, b"\x06\x0e\x2b\x34"),
    at(0, b"OggS\0"),
    at(0, b"FLV\x01"),
    at(0, b"nut/multimedia"),
    at(0, b"YUV4MPEG2"),
    at(0, b"GIF8"),
];

/// An MPEG transport stream has no signature, but one byte that is the same in each of its packets.
fn is_transport_stream(head: &[u8]) -> bool {
    const SYNC: u8 = 0x47;
    /// The packets that the head must hold, since raw pixels could have that byte in a few places by chance.
    const PACKETS: usize = 5;
    /// Raw pixels near one value have it far more often than this.
    const MOST_SYNC_BYTES: usize = 30;
    let has_packets = |first: usize, length: usize| (0..PACKETS).all(|n| head.get(first + n * length) == Some(&SYNC));
    // Camcorders put four bytes of time before each packet.
    (has_packets(0, 188) || has_packets(4, 192)) && head.iter().filter(|&&byte| byte == SYNC).count() <= MOST_SYNC_BYTES
}

/// Why a file that starts with these bytes is not read, if it is of a known kind.
pub(super) fn recognise(head: &[u8]) -> Option<Error> {
    if let Some(Refused { what, advice, .. }) = REFUSED.iter().find(|refused| refused.signature.is_in(head)) {
        return Some(Error::Unsupported(format!("this is {what}, which weldscope does not read; {advice}")));
    }
    if VIDEOS.iter().any(|signature| signature.is_in(head)) || is_transport_stream(head) {
        return Some(Error::Video);
    }
    // A byte-order mark, and then a printable character in that order.
    let is_utf16 = matches!(head, [0xff, 0xfe, b' '..=b'~', 0, ..] | [0xfe, 0xff, 0, b' '..=b'~', ..]);
    is_utf16.then(|| Error::Unsupported("this is UTF-16 text; save it as UTF-8".into()))
}
