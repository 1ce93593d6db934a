//! zlib, with a limit on what may come out.

use std::io::{Read, Write};

pub fn pack(bytes: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    packer.write_all(bytes).and_then(|()| packer.finish())
}

pub enum Fault {
    Damaged,
    TooLong,
}

pub fn unpack(packed: &[u8], longest: usize) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    match flate2::read::ZlibDecoder::new(packed).take(longest as u64 + 1).read_to_end(&mut bytes) {
        Ok(length) if length > longest => Err(Fault::TooLong),
        Ok(_) => Ok(bytes),
        Err(_) => Err(Fault::Damaged),
    }
}
