//! PNG files, which carry what is needed to rebuild the world that they show.

use std::io::{BufReader, Write};
use std::path::Path;

use super::Provenance;
use crate::files::input;
use crate::files::output::Output;
use crate::render::Picture;
use crate::sim::Simulation;
use crate::world::Size;
use crate::{Error, Result};

pub const MAGIC: &[u8; 8] = b"\x89PNG\r\n\x1a\n";
const KEYWORD: &str = "cellarium";

/// Writes a picture of `world`. Returns a warning if the picture will not be able to rebuild it.
pub fn write(picture: &Picture, world: &mut Simulation, output: &Output) -> Result<Option<String>> {
    let provenance = Provenance::of(world)?;
    let json = provenance.to_json()?;
    let place = world.scenario().is_endless().then(|| ("Description", Size::PLANE.name_rect(picture.sites)));
    let texts = Vec::from_iter([(KEYWORD, json)].into_iter().chain(place));
    output.write(|file, path| encode(picture, texts, file).map_err(Error::writing(path)))?;
    let warning =
        || format!("{} shows the world, but cannot rebuild it: {}", output.path().display(), Provenance::NO_TIMELINE);
    Ok((!provenance.is_whole()).then(warning))
}

/// Each of `texts` has its keyword.
pub fn encode(picture: &Picture, texts: Vec<(&str, String)>, file: impl Write) -> Result<(), png::EncodingError> {
    let mut encoder = png::Encoder::new(file, picture.size.width, picture.size.height);
    encoder.set_color(png::ColorType::Rgb);
    for (keyword, text) in texts {
        encoder.add_itxt_chunk(keyword.to_owned(), text)?;
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&picture.rgb)?;
    writer.finish()
}

/// True for a damaged PNG too, so that opening it says what is wrong.
pub fn may_hold_a_world(path: &Path) -> bool {
    input::starts_with(path, MAGIC) && !matches!(provenance_text(path), Ok(None))
}

pub fn read_provenance(path: &Path) -> Result<Provenance> {
    let cause =
        "this picture carries no world. Only those that cellarium wrote do, and editors and websites often strip it";
    let json = provenance_text(path)?.ok_or_else(|| Error::in_file(path, cause))?;
    Provenance::from_json(json.as_bytes()).map_err(|error| error.of_file(path))
}

/// Reads only the chunks before the pixels.
fn provenance_text(path: &Path) -> Result<Option<String>> {
    let damaged = |cause: png::DecodingError| Error::in_file(path, format!("the picture is damaged: {cause}"));
    let mut options = png::DecodeOptions::default();
    options.set_skip_ancillary_crc_failures(false);
    let mut decoder = png::Decoder::new_with_options(BufReader::new(input::open(path)?), options);
    decoder.set_limits(png::Limits { bytes: 4 * Provenance::LONGEST });
    let reader = decoder.read_info().map_err(damaged)?;
    let Some(mut chunk) = reader.info().utf8_text.iter().find(|chunk| chunk.keyword == KEYWORD).cloned() else {
        return Ok(None);
    };
    chunk.decompress_text_with_limit(Provenance::LONGEST).map_err(damaged)?;
    chunk.get_text().map(Some).map_err(damaged)
}
