//! Drawing the board.

use egui::{Align2, Color32, FontId, PointerButton, Rect, Sense, StrokeKind, Ui, Vec2};

use crate::models::life::duel::{Game, Move, Player};
use crate::world::Site;

pub fn color(player: Player) -> Color32 {
    [Color32::from_rgb(70, 160, 255), Color32::from_rgb(255, 160, 60)][player as usize]
}

#[derive(Clone, Copy, Default)]
pub struct Overlays {
    pub next_generation: bool,
    pub ages: bool,
}

/// `last_moves` are those of the opponent's go. Returns a click, with its site.
pub fn show(ui: &mut Ui, game: &Game, overlays: Overlays, last_moves: &[Move]) -> Option<(Site, PointerButton)> {
    let (room, sites) =
        (ui.available_rect_before_wrap(), Vec2::new(game.settings().width as f32, game.settings().height as f32));
    let side = (room.size() / sites).min_elem().floor().max(1.0);
    let frame = Rect::from_center_size(room.center().round(), sites * side);
    let response = ui.allocate_rect(frame, Sense::click());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Board"));
    let square =
        |site: Site| Rect::from_min_size(frame.min + Vec2::new(site.x as f32, site.y as f32) * side, Vec2::splat(side));
    let (painter, next, rounding) = (ui.painter(), game.board().next(), side / 7.0);
    const EMPTY: Color32 = Color32::from_rgb(34, 36, 44);

    for site in game.sites() {
        let (owner, inside) = (game.board().owner(site), square(site).shrink(1.0));
        painter.rect_filled(inside, rounding, owner.map_or(EMPTY, color));
        for ring in 1..=game.toughness(site).ilog2().min(2) {
            painter.rect_stroke(
                inside.shrink(ring as f32 * side / 12.0),
                rounding,
                (1.5, Color32::from_black_alpha(150)),
                StrokeKind::Middle,
            );
        }
        if overlays.next_generation && next.owner(site) != owner {
            // In a corner if the middle is taken by a number.
            let (at, radius) = if overlays.ages {
                (inside.lerp_inside([0.8, 0.2]), side / 9.0)
            } else {
                (inside.center(), side / 5.0)
            };
            painter.circle_filled(at, radius, next.owner(site).map_or(EMPTY, color));
        }
        if let Some(age) = game.age(site).filter(|_| overlays.ages) {
            painter.text(
                inside.center(),
                Align2::CENTER_CENTER,
                age,
                FontId::proportional((side * 0.5).max(6.0)),
                Color32::BLACK,
            );
        }
    }
    let outline = |site: Site, width: f32, ink: Color32| {
        _ = painter.rect_stroke(square(site), rounding, (width, ink), StrokeKind::Inside)
    };
    for step in last_moves {
        let (site, strokes) = match *step {
            Move::Place(site) | Move::Replace(site) => (site, [Vec2::X, Vec2::Y]),
            Move::Kill(site) => (site, [Vec2::new(0.8, 0.8), Vec2::new(0.8, -0.8)]),
            _ => continue,
        };
        for ink in [(5.0, Color32::BLACK), (2.5, Color32::WHITE)] {
            for along in strokes {
                painter.line_segment([-0.27, 0.27].map(|end| square(site).center() + along * end * side), ink);
            }
        }
    }
    game.chosen().for_each(|site| outline(site, 3.0, Color32::WHITE));
    let under = |point: egui::Pos2| game.sites().find(|site| square(*site).contains(point));
    if let Some(site) = response.hover_pos().and_then(under) {
        outline(site, 1.0, Color32::LIGHT_GRAY);
    }
    let button =
        [PointerButton::Primary, PointerButton::Secondary].into_iter().find(|button| response.clicked_by(*button));
    response.interact_pointer_pos().and_then(under).zip(button)
}
