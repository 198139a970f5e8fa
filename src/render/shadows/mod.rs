//! The sun's shadows: a pass that draws the casters' depths into a map, and the choice of draws that sample it.

mod blobs;
mod clusters;
mod region;

use super::Renderer;
use super::batching::{Batcher, Selection};
use super::cull::{Sight, Subject};
use super::draw_list::{
    AlphaPass, BatchKind, Draw, DrawList, Lights, MAX_LIGHTS, Maps, Queue, ShadowMap, ShadowRole,
    SortKey, Sun,
};
use super::pass::Pass;
use crate::graphics::LightKind;
use crate::math::Frustum;
use crate::scene::{Optics, Slot};
use crate::{
    AlphaMode, Bounds, ColorBits, Filter, Mipmaps, NodeId, Result, Scene, Shadows, Texture,
    Topology, Wrap,
};
pub(super) use blobs::BlobShadows;
use glam::{Affine3, Mat4, UVec2, Vec2, Vec3, Vec3Swizzles};
use image::RgbaImage;
use region::{Ball, Region, SunAxes};

/// How many cameras' regions a scene remembers.
const MOST_REGIONS: usize = 8;
/// Terrain and plants go on for ever, so an infinite distance ends here for them.
const FARTHEST: f32 = 2000.0;

/// What is kept for one scene.
#[derive(Default)]
pub(super) struct SunShadows {
    /// The map, and the ramp.
    textures: Option<[Texture; 2]>,
    /// By camera, and whether it looks in a mirror.
    regions: Vec<((NodeId, bool), Region)>,
}

/// What a pass leaves for the choice of receivers.
#[derive(Default)]
pub(super) struct Casters {
    /// Each one's box, across and along the rays.
    boxes: Vec<Bounds>,
    to_sun_axes: Affine3,
    pub sun_color: Vec3,
}

/// The camera that shadows are drawn for.
pub(super) struct Onlooker {
    pub id: (NodeId, bool),
    pub view: Mat4,
    pub projection: Mat4,
    /// Of its viewport, in pixels.
    pub height: f32,
}

fn ramp() -> Texture {
    let [red, green] = ShadowMap::WEIGHTS.to_array();
    let image = RgbaImage::from_fn(ShadowMap::LEVELS, 1, |level, _| {
        let depth = (level as f32 + 0.5) / ShadowMap::LEVELS as f32;
        let top = (depth * 63.0) as u8;
        // As a driver widens six bits. It may come out above the depth, which the step below then holds.
        let [own, below] = [top, top.saturating_sub(1)].map(|top| top << 2 | top >> 4);
        let coarse = if f32::from(own) / 255.0 * green <= depth { own } else { below };
        let fine = (depth - f32::from(coarse) / 255.0 * green) / red;
        [(fine * 255.0 + 0.5) as u8, coarse, u8::MAX, (depth * 255.0 + 0.5) as u8].into()
    });
    let texture =
        Texture::from_image(image).with_wrap(Wrap::Clamp, Wrap::Clamp).with_filter(Filter::Nearest);
    texture.with_mipmaps(Mipmaps::Off).with_bits(ColorBits::ThirtyTwo)
}

/// The way that its light travels, its colour, and if it is baked, what a lightmap loses in its shadow.
fn brightest_sun(scene: &Scene) -> Option<(Vec3, Vec3, Option<Vec3>)> {
    let suns = scene.shown_lights().filter_map(|(light, _)| match light.kind {
        LightKind::Sun { direction } => {
            Some((direction.try_normalize()?, light.color().radiance(), None))
        }
        _ => None,
    });
    let baked = scene.baked_sun().map(|it| (it.direction, it.color, Some(it.loss)));
    let brightness = |sun: &(Vec3, Vec3, _)| sun.1.dot(Vec3::new(0.3, 0.6, 0.1));
    let suns = baked.into_iter().chain(suns).take(MAX_LIGHTS);
    let brightest = suns.reduce(|a, b| if brightness(&b) > brightness(&a) { b } else { a });
    brightest.filter(|sun| brightness(sun) > 0.0)
}

/// The components that cast, each with its box if it has one.
fn casting_components(scene: &Scene) -> impl Iterator<Item = Option<Bounds>> {
    scene.components().filter_map(|(slot, component)| {
        let world = scene
            .graph()
            .shown_world(slot)
            .filter(|_| component.can_cast_shadow() && scene.casts_shadow_at(slot))?;
        Some(component.as_pickable().map(|it| it.bounds().transformed(world)))
    })
}

impl SunShadows {
    fn textures(&mut self, settings: Shadows) -> Result<[Texture; 2]> {
        let side = settings.resolution;
        if let Some(textures) = self.textures.as_ref().filter(|[map, _]| map.size().x == side) {
            return Ok(textures.clone());
        }
        Ok(self
            .textures
            .insert([Texture::target(side, side)?.with_filter(Filter::Nearest), ramp()])
            .clone())
    }

    fn region(&mut self, id: (NodeId, bool)) -> &mut Region {
        let place = self.regions.iter().position(|it| it.0 == id).unwrap_or_else(|| {
            self.regions.truncate(MOST_REGIONS - 1);
            self.regions.insert(0, (id, Region::default()));
            0
        });
        &mut self.regions[place].1
    }
}

impl Casters {
    /// Places the region, and finds the casters in it. Says whether there are any.
    fn find(
        &mut self,
        (scene, batcher): (&Scene, &Batcher),
        (region, axes, texels): (&mut Region, &SunAxes, Vec2),
        (onlooker, distance): (&Onlooker, f32),
    ) -> bool {
        let (mut all, mut is_endless) = (None::<Bounds>, false);
        let mut add = |bounds: &Bounds| all = Some(all.map_or(*bounds, |all| all.union(*bounds)));
        batcher
            .batches()
            .filter(|it| it.material.is_on(Selection::CASTERS))
            .for_each(|it| add(&it.merged.bounds));
        batcher.visit(Selection::CASTERS, &|_| false, &mut |_, bounds| add(bounds));
        for bounds in casting_components(scene) {
            is_endless |= bounds.is_none();
            bounds.iter().for_each(&mut add);
        }
        let depths_in_view = || {
            let (frustum, view) = (
                Frustum::new(&(onlooker.projection * onlooker.view)),
                Affine3::from_mat4(onlooker.view),
            );
            let mut seen = None::<Bounds>;
            let mut see = |bounds: &Bounds| {
                if frustum.sees(bounds) {
                    let own = bounds.transformed(&view);
                    seen = Some(seen.map_or(own, |seen| seen.union(own)));
                }
            };
            batcher.visit(Selection::CASTERS, &|it| frustum.sees(it), &mut |_, bounds| see(bounds));
            casting_components(scene).flatten().for_each(|bounds| see(&bounds));
            seen.map(|it| [-it.max().z, -it.min().z])
        };
        let distance = if is_endless { distance.min(FARTHEST) } else { distance.min(1e12) };
        let ball = Ball::in_view(&onlooker.view, &onlooker.projection, distance, depths_in_view);
        region.place(axes, all.filter(|_| !is_endless), ball, texels);

        let ([low, high], matrix) = (region.rectangle(axes), axes.matrix());
        let within = |bounds: &Bounds| {
            Some(bounds.transformed(&matrix))
                .filter(|it| it.min().xy().max(low).cmple(it.max().xy().min(high)).all())
        };
        self.boxes.clear();
        batcher.visit(Selection::CASTERS, &|it| within(it).is_some(), &mut |_, it| {
            self.boxes.extend(within(it))
        });
        for bounds in casting_components(scene) {
            // What lies far up the rays is left out, or the depths would be too coarse.
            let near = Bounds::new(ball.center, ball.center).grown(ball.radius);
            let own = match bounds {
                Some(bounds) if region.is_fitted => Some(bounds),
                Some(bounds) => bounds.overlaps(&near).then(|| {
                    Bounds::new(bounds.min().max(near.min()), bounds.max().min(near.max()))
                }),
                None => Some(near),
            };
            self.boxes.extend(own.as_ref().and_then(within));
        }
        self.to_sun_axes = matrix;
        let all = self.boxes.iter().copied().reduce(Bounds::union);
        all.inspect(|all| region.hold_depths(all.min().z, all.max().z)).is_some()
    }

    fn may_shade(&self, bounds: &Bounds) -> bool {
        let own = bounds.transformed(&self.to_sun_axes);
        self.boxes.iter().any(|it| {
            it.min().z < own.max().z
                && it.min().xy().max(own.min().xy()).cmple(it.max().xy().min(own.max().xy())).all()
        })
    }

    /// Marks the draws of a sorted list that a shadow may fall on. ES 1.1 gets further draws instead.
    pub fn mark_receivers(&self, scene: &Scene, list: &mut DrawList, is_fixed_function: bool) {
        let (count, taps) = (list.order.len(), list.shadow_map().map_or(0, |map| map.taps));
        for at in 0..count {
            let (key, place) = list.order[at];
            let draw = list.draws[place as usize];
            let is_solid = key.is_in(Queue::Opaque) || key.is_in(Queue::Cutout);
            let margin = draw.material.shader.as_ref().map_or(0.0, |shader| shader.margin());
            if !(can_receive(&draw)
                && draw.alpha_pass != AlphaPass::Lamps
                && (is_solid || !is_fixed_function && !key.is_in(Queue::Background)))
                || !list
                    .bounds_of(&draw)
                    .is_some_and(|bounds| self.may_shade(&bounds.grown(margin)))
            {
                continue;
            }
            let casts = scene.casts_shadow_at(Slot::numbered(draw.owner));
            let shadow = if casts { ShadowRole::CastingReceiver } else { ShadowRole::Receiver };
            if !is_fixed_function {
                list.draws[place as usize].shadow = shadow;
                continue;
            }
            for tap in 0..taps {
                list.push(
                    SortKey::new(Queue::Shadow, 0),
                    Draw {
                        shadow,
                        alpha_pass: AlphaPass::Shaded { tap, is_last: tap + 1 == taps },
                        ..draw
                    },
                );
            }
        }
        let blended = list.order[..count].partition_point(|it| !it.0.is_in(Queue::Blended));
        list.order[blended..].rotate_left(count - blended);
    }
}

/// Sprites take no shadow, since on ES 1.1 each would be drawn five times.
pub(super) fn can_receive(draw: &Draw) -> bool {
    draw.material.receives_sun_shadows()
        && draw.material.alpha_mode != AlphaMode::Additive
        && !matches!(draw.batch, BatchKind::Sprites(_))
        && draw.mesh.geometry().topology() == Topology::Triangles
}

impl Renderer {
    /// A map of the scene's size with nothing in it, for preloading.
    pub(super) fn blank_shadow_map(
        &mut self,
        scene: &Scene,
        settings: Shadows,
    ) -> Result<Option<ShadowMap>> {
        let Some(cache) = self.scenes.get(scene) else { return Ok(None) };
        let [map, ramp] = cache.shadows.textures(settings)?;
        let size = self.destinations.stored_size(&mut self.gpu, &map)?.as_vec2();
        // Mesa's ES 1.1 compiles apart for an identity matrix, and for no sun.
        let [from_world, from_view] = [Mat4::from_translation(Vec3::splat(0.5)); 2];
        let (depth_axis, up) = (Vec3::NEG_Y, Vec3::Y);
        let suns = [Sun { color: Vec3::ONE, towards: up }].into_iter().collect();
        let sun = Lights { suns, ..Lights::default() };
        Ok(Some(ShadowMap {
            map,
            ramp,
            from_world,
            from_view,
            size,
            taps: settings.taps,
            texel: 0.0,
            depth_axis,
            up,
            fade: None,
            sun,
            baked_loss: brightest_sun(scene).and_then(|it| it.2),
        }))
    }

    /// `None` if no shadow can be seen.
    pub(super) fn draw_shadow_map(
        &mut self,
        scene: &Scene,
        settings: Shadows,
        onlooker: &Onlooker,
    ) -> Result<Option<ShadowMap>> {
        let Some((travel, sun_color, _)) = brightest_sun(scene) else { return Ok(None) };
        let Some(blank) = self.blank_shadow_map(scene, settings)? else { return Ok(None) };
        let Some(cache) = self.scenes.get(scene).filter(|_| blank.size.min_element() > 2.0) else {
            return Ok(None);
        };
        // A clear border is what lies beyond the map.
        let (axes, texels, region) =
            (SunAxes::new(travel), blank.size - 2.0, cache.shadows.region(onlooker.id));
        if !self.casters.find(
            (scene, &cache.batcher),
            (region, &axes, texels),
            (onlooker, settings.distance),
        ) {
            return Ok(None);
        }
        let (region, view) = (*region, onlooker.view);
        let [from_sun, projection] = region.matrices(&axes);
        let scale = (texels / blank.size * Vec2::new(0.5, -0.5)).extend(0.5);
        let from_world = Mat4::from_translation(Vec3::splat(0.5))
            * Mat4::from_scale(scale)
            * projection
            * from_sun;
        let sun = Sun {
            color: Vec3::ONE,
            towards: view.transform_vector3(-travel).normalize_or(Vec3::Y),
        };
        let shadow = ShadowMap {
            from_world,
            from_view: from_world * Mat4::from(Affine3::from_mat4(view).inverse()),
            texel: region.texel_depth(texels),
            depth_axis: view.transform_vector3(axes.depth),
            up: view.transform_vector3(Vec3::Y),
            fade: region.fade(&onlooker.projection, settings.distance.min(FARTHEST)),
            sun: Lights { suns: [sun].into_iter().collect(), ..Lights::default() },
            ..blank
        };
        if !crate::math::is_in_range(shadow.from_view.as_ref()) {
            return Ok(None);
        }
        self.casters.sun_color = sun_color;

        let (target, destination) =
            self.destinations.enter_map(&mut self.gpu, &shadow.map, UVec2::ONE)?;
        let pass =
            Pass { view: from_sun, projection, time: scene.time(), ..Pass::plain(destination.fit) };
        let (maps, sharing) = (Maps { shadow: Some(shadow), sphere: None }, self.sharing(scene));
        let drawn = pass.constants().map_or(Ok(()), |constants| {
            let subject = Subject::Casters([&view, &onlooker.projection]);
            let optics = Optics::new(&onlooker.projection, onlooker.height);
            self.draw_sight(
                scene,
                &Sight {
                    constants: &constants,
                    optics,
                    subject,
                    sharing,
                    most_joints: self.most_joints(scene),
                },
                &maps,
            )
        });
        drawn.and(self.leave(&target, &destination)).map(|()| maps.shadow)
    }
}
