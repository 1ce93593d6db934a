//! Every key, in one table that both the input and the help read.

use egui::{Key, Modifiers};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Pause,
    Step,
    Clear,
    Restart,
    Reseed,
    Faster,
    Slower,
    ZoomIn,
    ZoomOut,
    Fit,
    NextColor,
    Inspect,
    Atlas,
    NextBrush,
    WiderBrush,
    NarrowerBrush,
    NewWorld,
    Open,
    Save,
    Screenshot,
    Record,
    Bookmark,
    Return,
    Panels,
    Help,
    Menu,
    Quit,
}

pub struct Binding {
    pub action: Action,
    modifiers: Modifiers,
    keys: &'static [Key],
    pub label: &'static str,
    pub help: &'static str,
}

const fn plain(action: Action, keys: &'static [Key], label: &'static str, help: &'static str) -> Binding {
    Binding { action, modifiers: Modifiers::NONE, keys, label, help }
}

const fn with(modifiers: Modifiers, binding: Binding) -> Binding {
    Binding { modifiers, ..binding }
}

/// A key with Shift comes before the same key without, which would also match it.
pub const BINDINGS: &[Binding] = &[
    plain(Action::Pause, &[Key::Space], "Space", "Pause or run"),
    plain(Action::Step, &[Key::ArrowRight], "Right", "Step one tick"),
    plain(Action::Faster, &[Key::ArrowUp], "Up", "Faster"),
    plain(Action::Slower, &[Key::ArrowDown], "Down", "Slower"),
    plain(Action::Clear, &[Key::Enter], "Enter", "Clear the world"),
    with(Modifiers::SHIFT, plain(Action::Reseed, &[Key::R], "Shift+R", "Restart with a new seed")),
    plain(Action::Restart, &[Key::R], "R", "Restart with the same seed"),
    plain(Action::ZoomIn, &[Key::Plus, Key::Equals], "+", "Zoom in"),
    plain(Action::ZoomOut, &[Key::Minus], "-", "Zoom out"),
    plain(Action::Fit, &[Key::F, Key::Home], "F", "Fit the world to the window"),
    plain(Action::NextColor, &[Key::C], "C", "Next colour mode"),
    plain(Action::Inspect, &[Key::I], "I", "Take the inspector"),
    plain(Action::Atlas, &[Key::A], "A", "Show or hide the strategy atlas"),
    plain(Action::NextBrush, &[Key::B], "B", "Take the next brush"),
    plain(Action::NarrowerBrush, &[Key::OpenBracket], "[", "Narrower brush"),
    plain(Action::WiderBrush, &[Key::CloseBracket], "]", "Wider brush"),
    plain(Action::NewWorld, &[Key::N], "N", "New world"),
    with(Modifiers::COMMAND, plain(Action::Open, &[Key::O], "Ctrl+O", "Open a file")),
    with(Modifiers::COMMAND, plain(Action::Save, &[Key::S], "Ctrl+S", "Save a snapshot")),
    plain(Action::Screenshot, &[Key::P, Key::F12], "P", "Write a screenshot"),
    plain(Action::Record, &[Key::V], "V", "Start or stop recording video"),
    plain(Action::Bookmark, &[Key::K], "K", "Bookmark this moment"),
    plain(Action::Return, &[Key::L], "L", "Return to the bookmark"),
    plain(Action::Panels, &[Key::T], "T", "Hide or show the panels"),
    plain(Action::Help, &[Key::H, Key::F1, Key::Questionmark], "H", "Show or hide this help"),
    plain(Action::Menu, &[Key::Escape], "Esc", "The menu: models, the game and help"),
    with(Modifiers::COMMAND, plain(Action::Quit, &[Key::Q], "Ctrl+Q", "Quit")),
];

pub const POINTER: &[(&str, &str)] = &[
    ("Wheel", "Zoom at the pointer"),
    ("Drag", "Pan, or paint if a brush is in hand"),
    ("Shift+drag, middle drag", "Pan, whatever is in hand"),
    ("Click", "Inspect a cell"),
    ("Right drag", "Erase, if a brush is in hand"),
    ("Ctrl+click", "Inspect a cell, and pick it for cloning"),
    ("Drop a file", "Open it"),
    ("1 to 8", "In Life, stamp a pattern at the pointer"),
    ("Ctrl+V", "In Life, stamp the copied RLE"),
];

/// The actions of this frame's key presses, in order. They are taken out of the input, so no widget sees them too.
pub fn take_actions(context: &egui::Context) -> Vec<Action> {
    let mut actions = Vec::new();
    context.input_mut(|input| {
        input.events.retain(|event| {
            let egui::Event::Key { key, pressed: true, modifiers, .. } = event else { return true };
            let binding = BINDINGS.iter().find(|it| it.keys.contains(key) && modifiers.matches_logically(it.modifiers));
            actions.extend(binding.map(|binding| binding.action));
            binding.is_none()
        });
    });
    actions
}

/// What a button's tooltip says.
pub fn hint(action: Action) -> String {
    BINDINGS.iter().filter(|it| it.action == action).map(|it| format!("{} ({})", it.help, it.label)).collect()
}
