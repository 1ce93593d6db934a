//! Pictures that users draw, such as maps.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use super::input;
use crate::machine::memory;

use crate::{Error, Result, text};

pub const EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "gif", "bmp", "tif", "tiff", "webp"];
/// No header of any format is shorter.
const SHORTEST_FILE: usize = 13;
const LARGEST_FILE: u64 = 512 << 20;
const LARGEST_IMAGE: u64 = 1 << 30;

/// The right way up. `purpose` is what it is for, with its article.
pub fn read(path: &Path, purpose: &str) -> Result<RgbaImage> {
    read_as_stored(path, purpose).map(|(image, _)| image.into_rgba8())
}

/// The same with the depth and the channels of its file, and with its format.
pub fn read_as_stored(path: &Path, purpose: &str) -> Result<(DynamicImage, ImageFormat)> {
    let bytes = input::read_bytes(path, LARGEST_FILE)?;
    decode(&bytes).map_err(|cause| Error::in_file(path, format!("cannot use it as {purpose}: {cause}")))
}

fn decode(bytes: &[u8]) -> Result<(DynamicImage, ImageFormat), Box<dyn std::error::Error>> {
    let format =
        image::guess_format(bytes).ok().filter(|format| format.reading_enabled() && bytes.len() >= SHORTEST_FILE);
    let format = format.ok_or("it is neither a PNG nor a JPEG, WebP, BMP, GIF or TIFF")?;
    let damaged = |cause: image::ImageError| match cause {
        image::ImageError::Unsupported(kind) => format!("{kind}. Save it as a PNG"),
        _ => format!("the image is damaged: {cause}"),
    };
    // The JPEG decoder would fill a missing end with grey.
    let last = |marker: u8| bytes.windows(2).rposition(|pair| pair == [0xFF, marker]);
    if format == ImageFormat::Jpeg && last(0xD9) < last(0xDA) && last(0xDA).is_some() {
        return Err("the image is damaged: it ends too soon".into());
    }
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(damaged)?;
    if decoder.total_bytes() > LARGEST_IMAGE {
        return Err(format!("its pixels take more than {}", text::bytes(LARGEST_IMAGE)).into());
    }
    let (width, height) = decoder.dimensions();
    memory::check_room("reading it", 2 * decoder.total_bytes() + 5 * u64::from(width) * u64::from(height))?;
    let orientation = decoder.orientation().map_err(damaged)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    image.apply_orientation(orientation);
    if width == 0 || height == 0 { Err("it has no pixels".into()) } else { Ok((image, format)) }
}
