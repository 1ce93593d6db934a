//! Copying and pasting. The window or the page does the work, and tells the app how it went.

use super::App;
use crate::Error;
use crate::experiment::Source;
use crate::files::input;
use crate::io::link;
use crate::viewer::messages::Topic;
use crate::viewer::panels::{Copying, Dialog};

pub enum ClipboardRequest {
    /// To be answered by [`App::copied`].
    Copy(String),
    /// To be answered by [`App::paste`].
    Paste,
}

impl App {
    pub fn copied(&mut self, has_worked: bool) {
        match self.dialogs.last_mut() {
            Some(Dialog::Shared(_, copying)) => *copying = if has_worked { Copying::Done } else { Copying::Refused },
            _ if has_worked => self.tell("Copied.".to_owned()),
            _ => self.report_error(Topic::Painting, &Error::input("it is not copied, since the clipboard refused it")),
        }
    }

    /// Follows a link, and takes a pattern in hand. `None` says that the clipboard could not be read.
    pub fn paste(&mut self, text: Option<&str>) {
        let Some(text) = text else {
            let refusal = "nothing was pasted, since the clipboard may not be read. Open a file instead";
            return self.report_error(Topic::Painting, &Error::input(refusal));
        };
        let text = input::decode(text.as_bytes()).unwrap_or_default();
        if link::is_one(&text) {
            match Source::from_link(&self.worker.config.registry, &text) {
                Ok(source) => self.follow(source),
                Err(error) => self.report_error(Topic::Opening, &error),
            }
        } else if text.trim().is_empty() {
            self.tell("The clipboard holds no text.".to_owned());
        } else if self.model_panels().patterns.is_none() {
            let refusal = format!("that is not a link, and a {} world takes no patterns", self.scenario().model());
            self.report_error(Topic::Painting, &Error::input(refusal));
        } else {
            self.hold_pasted(&text);
        }
    }

    pub(super) fn hold_pasted(&mut self, pattern: &str) {
        if self.hold_stamp(pattern) {
            self.tell("The pattern is in hand. Turn it if you like, and stamp it on the world.".to_owned());
        }
    }
}
