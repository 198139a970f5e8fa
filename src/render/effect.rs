//! Full-screen effects: the screen is copied, and drawn back through a user's shader.

use super::draw_list::{Draw, DrawList, Lights, Queue, SortKey};
use super::pass::Pass;
use super::{Clear, Renderer, View};
use crate::graphics::Surface;
use crate::{Color, Error, ErrorKind, Layer, Mesh, Result, Shader, Texture};
use glam::{Affine2, Mat2, Mat3, Mat4, UVec2, Vec2};
use std::mem;

pub(super) struct ScreenCopy {
    copy: Texture,
    quad: Mesh,
}

impl Renderer {
    pub fn apply_effect(&mut self, shader: &Shader) -> Result<()> {
        let Some((copy, quad)) = self.screen_copy(shader, self.destinations.screen_size())? else {
            return Ok(());
        };
        self.enlarge()?;
        self.destinations.clear_once(&mut self.gpu);
        if !self.gpu.textures.capture(&mut self.gpu.context, &copy, glam::IVec2::ZERO)? {
            let cause = format!(
                "the GPU cannot hold a copy of a {}x{} screen",
                copy.size().x,
                copy.size().y
            );
            return Err(Error::new(
                ErrorKind::Unsupported,
                cause,
                "use a smaller `--size`, or leave the effect out",
            ));
        }
        let view = View::screen().with_clear(Clear::Color(Color::BLACK));
        let fit = self.destinations.enter(&mut self.gpu, &view, Color::BLACK)?.fit;
        // From the upright picture's UVs, by way of clip space, to the copy's, whose rows count from the bottom.
        let turn = Mat2::from_mat3(Mat3::from_mat4(fit.placement))
            * Mat2::from_diagonal(Vec2::new(1.0, -1.0));
        let transform = Affine2::from_mat2_translation(turn, 0.5 - turn * Vec2::splat(0.5));
        let surface = showing(Layer::new(&copy).with_transform(transform), shader);
        let Some(constants) = (Pass { time: self.time, ..Pass::plain(fit) }).constants() else {
            return Ok(());
        };
        let mut list = mem::take(&mut self.list);
        add(&mut list, &quad, &surface);
        let drawn = self.gpu.execute(&constants, &list, None);
        self.list = list.recycled();
        drawn
    }

    pub fn preload_effect(&mut self, shader: &Shader, screen: UVec2) -> Result<()> {
        let Some((copy, quad)) = self.screen_copy(shader, screen)? else { return Ok(()) };
        let (surface, mut list) = (showing(Layer::new(&copy), shader), DrawList::default());
        add(&mut list, &quad, &surface);
        Pass::unseen()
            .constants()
            .map_or(Ok(()), |it| self.gpu.preload(&it, &list, u64::MAX).map(drop))
    }

    /// `None` on ES 1.1.
    fn screen_copy(&mut self, shader: &Shader, size: UVec2) -> Result<Option<(Texture, Mesh)>> {
        shader.textures().try_for_each(|texture| texture.map(drop))?;
        if self.gpu.is_fixed_function() {
            self.gpu.context.note_skipped(shader);
            return Ok(None);
        }
        let own = match self.screen_copy.take().filter(|it| it.copy.size() == size) {
            Some(own) => own,
            None => ScreenCopy {
                copy: Texture::target(size.x, size.y)?,
                quad: Mesh::quad(Vec2::splat(2.0)),
            },
        };
        let own = self.screen_copy.insert(own);
        Ok(Some((own.copy.clone(), own.quad.clone())))
    }
}

fn showing(picture: Layer, shader: &Shader) -> Surface {
    Surface {
        layers: [Some(picture), None],
        shader: Some(shader.clone()),
        ..Surface::unlit(Color::WHITE)
    }
}

/// At the far plane, so that it hides nothing that is drawn later.
fn add<'a>(list: &mut DrawList<'a>, quad: &'a Mesh, surface: &'a Surface) {
    list.light_sets.push(Lights::default());
    list.push(SortKey::new(Queue::Background, 0), Draw::new(quad, surface, Mat4::IDENTITY));
}
