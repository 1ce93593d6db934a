//! Which keys belong to the widget that has the focus.

use egui::{Context, Event, Key, ModalResponse, Plugin, RawInput};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Focus {
    #[default]
    Nothing,
    /// A button, a slider or the like, which Tab leads to.
    Control,
    Text,
}

impl Focus {
    /// A field that Enter or Esc has just left still counts, or that key would act twice.
    pub fn of(context: &Context) -> Self {
        Self::now(context).max(context.with_plugin(|last: &mut LastFocus| last.0).unwrap_or_default())
    }

    fn now(context: &Context) -> Self {
        match context.memory(egui::Memory::focused) {
            None => Self::Nothing,
            Some(_) if context.text_edit_focused() => Self::Text,
            Some(_) => Self::Control,
        }
    }

    pub fn takes(self, key: Key) -> bool {
        use Key::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp, Enter, Escape, Space};
        match self {
            Self::Nothing => false,
            Self::Control => matches!(key, Space | Enter | Escape | ArrowUp | ArrowDown | ArrowLeft | ArrowRight),
            Self::Text => true,
        }
    }
}

/// The focus as it was before this pass.
#[derive(Default)]
pub(super) struct LastFocus(Focus);

impl Plugin for LastFocus {
    fn debug_name(&self) -> &'static str {
        "last focus"
    }

    fn input_hook(&mut self, context: &Context, _: &mut RawInput) {
        self.0 = Focus::now(context);
    }
}

/// Whether `key` has just gone down by itself, and is not the focused widget's.
pub fn is_pressed(context: &Context, key: Key) -> bool {
    let is_press = |event: &Event| {
        matches!(event, Event::Key { key: found, pressed: true, repeat: false, modifiers, .. }
            if *found == key && !modifiers.command && !modifiers.alt)
    };
    !Focus::of(context).takes(key) && context.input(|input| input.events.iter().any(is_press))
}

/// For a dialog with fields. Esc in a field gives up only what was typed there.
pub fn is_dismissed<T>(modal: &ModalResponse<T>) -> bool {
    Focus::of(&modal.response.ctx) != Focus::Text && modal.should_close()
}
