//! Calls of views, canvases and the overlay.

use super::{Dice, Game};
use crate::overlay::*;
use crate::*;

impl Game {
    fn view(&self) -> View {
        let dice = &self.dice;
        let mut view = match dice.below(4) {
            0 => View::texture(&self.target),
            1 => View::texture(&dice.texture()),
            _ => View::screen(),
        };
        if dice.one_in(2) {
            view = view.with_viewport(dice.viewport());
        }
        if dice.one_in(3) {
            view = view.with_mirror(dice.plane());
        }
        let color = Clear::Color(dice.color());
        view.with_clear(dice.pick(&[Clear::Background, color, Clear::Depth, Clear::Nothing]))
    }
}

pub(super) fn view(game: &mut Game, frame: &mut Frame) {
    let (view, other, Game { dice, scene, camera, .. }) = (game.view(), game.id(), game);
    let own = scene.add_camera(dice.camera(other)).set_position(dice.vec3() * 3.0).id();
    _ = frame.draw_to(&view, scene, dice.pick(&[*camera, other, own, own]));
    scene.remove(own);
}

pub(super) fn canvas(game: &mut Game, frame: &mut Frame) {
    let (Ok(mut canvas), dice) = (frame.canvas(&game.view()), &game.dice) else { return };
    let mut stacks = MatrixStacks::new();
    for _ in 0..dice.below(8) {
        let MatrixStacks { model, view, projection, texture, .. } = &mut stacks;
        let stack = [model, view, projection, texture].into_iter().nth(dice.below(4)).unwrap();
        match dice.below(6) {
            0 => _ = stack.push().load(dice.matrix()),
            1 => _ = stack.multiply(dice.matrix()).pop(),
            2 => _ = stack.translate(dice.direction()).rotate(dice.quat()).scale(dice.direction()),
            3 => _ = stack.look_at(dice.vec3(), dice.direction(), dice.direction()),
            4 => _ = canvas.set_fog(dice.fog()),
            _ => _ = canvas.set_lights(dice.color(), &dice.some(10, |d| (d.light(), d.vec3()))),
        }
    }
    let monitor = Material::lit(Color::WHITE).with_texture(&game.target);
    _ = canvas.draw(&dice.mesh(), &dice.pick(&[dice.material(), monitor]), &stacks);
}

impl Dice {
    fn place(&self) -> Place {
        let anchor = || self.pick(&[Anchor::TopLeft, Anchor::Center, Anchor::BottomRight]);
        anchor().offset(self.number(), self.number()).with_pivot(anchor())
    }

    fn text(&self) -> &'static str {
        self.pick(&["", "\n\n", "a\tb\r\nc", "\0\u{1b}é語\u{10ffff}"])
    }
}

pub(super) fn overlay(Game { dice, overlay, .. }: &mut Game, frame: &mut Frame) {
    match dice.below(6) {
        0 => overlay.fill(dice.color()),
        1 => {
            let panel = Panel::new(dice.vec2() * 20.0, dice.color());
            overlay.panel(dice.place(), panel.with_border(dice.number(), dice.color()));
        }
        2 => {
            let style = TextStyle::new().with_color(dice.color()).with_size(dice.count());
            let style = style.with_align(dice.pick(&[Align::Left, Align::Center, Align::Right]));
            _ = style.measure(dice.text());
            overlay.text(dice.place(), dice.pick(&[style, style.with_shadow()]), dice.text());
        }
        3 => {
            if let Ok(atlas) = Atlas::grid(&dice.texture(), dice.count(), dice.count()) {
                overlay.sprite(dice.place(), &atlas.sprite(dice.index()));
            }
        }
        4 if dice.one_in(8) => overlay.stats(dice.place(), frame),
        _ => {
            let [x, y, width, height] = [(); 4].map(|()| dice.count());
            let sprite = Sprite::new(&dice.texture()).with_region(x / 4, y / 4, width, height);
            let sprite = dice.pick(&[sprite.clone(), sprite.with_size(dice.vec2())]);
            let sprite = sprite.with_tint(dice.color()).with_rotation(dice.number());
            overlay.sprite(dice.place(), &sprite);
        }
    }
}

pub(super) fn menu(Game { dice, overlay, .. }: &mut Game, frame: &mut Frame) {
    let mut menu = Menu::new(dice.text()).with_place(dice.place()).with_accent(dice.color());
    for id in dice.some(2, Dice::index) {
        menu = match dice.one_in(2) {
            true => menu.with_button(id, dice.text()),
            false => menu.with_choice(id, dice.text(), dice.some(2, Dice::text)),
        };
    }
    menu.set_choice(dice.index(), dice.index());
    menu.set_focus(dice.index());
    _ = (menu.update(frame), menu.choice(dice.index()), menu.focus());
    overlay.menu(&menu);
}
