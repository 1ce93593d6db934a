//! Video: GIF by itself, and MP4 through ffmpeg.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;

use super::output::{self, Replacement};
use crate::error::refuse;
use crate::render::{FrameSize, Picture};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Gif,
    Mp4,
}

/// A video that is known to be possible.
#[derive(Clone)]
pub struct VideoPlan {
    pub path: PathBuf,
    pub size: FrameSize,
    rate: u32,
    format: Format,
}

pub fn has_ffmpeg() -> bool {
    Command::new("ffmpeg").arg("-version").stdin(Stdio::null()).output().is_ok_and(|output| output.status.success())
}

impl VideoPlan {
    pub const DEFAULT_RATE: u32 = 25;

    /// `rate` is in frames a second.
    pub fn new(path: &Path, size: FrameSize, rate: u32) -> Result<Self> {
        let (format, fastest) = match path.extension().map(|ending| ending.to_string_lossy().to_lowercase()).as_deref()
        {
            // Players slow down a GIF whose frames last less than a fiftieth of a second.
            Some("gif") => (Format::Gif, 50),
            Some("mp4") => (Format::Mp4, 240),
            _ => return Err(Error::in_file(path, "a video's name must end in .gif or .mp4")),
        };
        if !(1..=fastest).contains(&rate) {
            refuse!("the frame rate of {} must be from 1 to {fastest}, not {rate}", path.display());
        }
        output::check_writable(path)?;
        if format == Format::Mp4 && !has_ffmpeg() {
            refuse!("MP4 needs ffmpeg, which is not on the PATH. Install it (`apt install ffmpeg`), or write a .gif");
        }
        Ok(Self { path: path.to_owned(), size, rate, format })
    }

    pub fn start(self) -> Result<Video> {
        let file = Replacement::create(&self.path)?;
        let sink = match self.format {
            Format::Gif => start_gif(file, self.size).map_err(io::Error::other),
            Format::Mp4 => Ffmpeg::start(file, &self).map(Sink::Mp4),
        };
        Ok(Video { sink: sink.map_err(Error::writing(&self.path))?, plan: self, frames: 0 })
    }
}

fn start_gif(file: Replacement, size: FrameSize) -> Result<Sink, gif::EncodingError> {
    let mut encoder = gif::Encoder::new(file, size.width as u16, size.height as u16, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    Ok(Sink::Gif(encoder))
}

enum Sink {
    Gif(gif::Encoder<Replacement>),
    Mp4(Ffmpeg),
}

pub struct Video {
    pub plan: VideoPlan,
    pub frames: u64,
    sink: Sink,
}

impl Video {
    pub fn add(&mut self, picture: &Picture) -> Result<()> {
        let outcome = match &mut self.sink {
            Sink::Gif(encoder) => {
                let mut frame =
                    gif::Frame::from_rgb_speed(picture.size.width as u16, picture.size.height as u16, &picture.rgb, 20);
                // Delays are whole hundredths of a second, so they vary a little to keep the rate on average.
                let hundredths = |frames: u64| frames * 100 / u64::from(self.plan.rate);
                frame.delay = (hundredths(self.frames + 1) - hundredths(self.frames)) as u16;
                encoder.write_frame(&frame).map_err(io::Error::other)
            }
            Sink::Mp4(ffmpeg) => ffmpeg.add(picture),
        };
        self.frames += 1;
        outcome.map_err(Error::writing(&self.plan.path))
    }

    pub fn finish(self) -> Result<()> {
        let file = match self.sink {
            Sink::Gif(encoder) => encoder.into_inner().map_err(io::Error::other),
            Sink::Mp4(mut ffmpeg) => {
                ffmpeg.wait().and_then(|()| ffmpeg.file.take().ok_or(io::ErrorKind::NotFound.into()))
            }
        };
        file.map_err(Error::writing(&self.plan.path))?.commit()
    }
}

struct Ffmpeg {
    child: Child,
    /// Read by a thread, so that a full pipe cannot stall ffmpeg.
    complaints: Option<JoinHandle<String>>,
    file: Option<Replacement>,
}

impl Ffmpeg {
    fn start(mut file: Replacement, plan: &VideoPlan) -> io::Result<Self> {
        // With its protocol named, no file name can be taken for an option or an address.
        let mut destination = OsString::from("file:");
        destination.push(file.delegate()?);
        let mut command = Command::new("ffmpeg");
        command
            .args(["-v", "error", "-y", "-f", "rawvideo", "-pixel_format", "rgb24"])
            .args(["-video_size", &format!("{}x{}", plan.size.width, plan.size.height)])
            .args(["-framerate", &plan.rate.to_string(), "-i", "pipe:0"])
            // The colour format that every player knows needs even sides.
            .args(["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt", "yuv420p"])
            .args(["-movflags", "+faststart", "-f", "mp4"])
            .arg(destination)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        // Ctrl-C must reach only us, so that we can still finish the video.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        {
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NEW_PROCESS_GROUP);
        }
        let mut child = command.spawn()?;
        let complaints = child.stderr.take().map(|mut pipe| {
            std::thread::spawn(move || {
                let mut said = String::new();
                let _ = pipe.by_ref().take(2000).read_to_string(&mut said);
                let _ = io::copy(&mut pipe, &mut io::sink());
                said
            })
        });
        Ok(Self { child, complaints, file: Some(file) })
    }

    fn add(&mut self, picture: &Picture) -> io::Result<()> {
        let written = self.child.stdin.as_mut().map_or(Ok(()), |pipe| pipe.write_all(&picture.rgb));
        // A broken pipe says less than ffmpeg's own last words.
        written.or_else(|broken| self.wait().and(Err(broken)))
    }

    fn wait(&mut self) -> io::Result<()> {
        self.child.stdin = None;
        let status = self.child.wait()?;
        let said = self.complaints.take().and_then(|thread| thread.join().ok()).unwrap_or_default();
        if status.success() {
            Ok(())
        } else {
            Err(io::Error::other(format!("ffmpeg failed ({status}) {}", said.trim())))
        }
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        let _ = self.wait();
    }
}
