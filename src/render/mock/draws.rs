//! The two draw calls: checks all that a draw reads, and takes its snapshot.

use super::Draw;
use super::arrays::{Array, component_size};
use super::context::{Context, Outcome, Slot, unsigned};
use super::gl::*;
use glam::{Mat4, Vec4};
use std::collections::BTreeMap;

const ES1_ARRAYS: [(&str, Array); 5] = [
    ("a_position", Array::Position),
    ("a_normal", Array::Normal),
    ("a_color", Array::Color),
    ("a_uv0", Array::TexCoord(0)),
    ("a_uv1", Array::TexCoord(1)),
];

/// What ES 1.1's switches, or ES 2.0's program, have a draw read.
#[derive(Default)]
pub(super) struct Inputs {
    pub arrays: Vec<(String, Array)>,
    pub texture_units: Vec<u32>,
    pub uniforms: BTreeMap<String, Vec<Vec4>>,
}

impl Context {
    pub fn draw_arrays(&mut self, mode: u32, first: i32, count: i32) -> Outcome {
        let (first, count) = (unsigned("first vertex", first)?, unsigned("count", count)?);
        // Before listing the indices, of which a wild count would ask for billions.
        self.streams((first + count).saturating_sub(1))?;
        self.draw(mode, (first..first + count).collect())
    }

    pub fn draw_elements(&mut self, mode: u32, count: i32, kind: u32, offset: usize) -> Outcome {
        require!(kind != UNSIGNED_INT, INVALID_ENUM, "32-bit indices need an extension");
        self.one_of("index type", kind, &[UNSIGNED_BYTE, UNSIGNED_SHORT])?;
        let (count, size) = (unsigned("count", count)?, component_size(kind));
        require!(offset.is_multiple_of(size), INVALID_OPERATION, "offset {offset} is misaligned");
        let buffer = self.word(Slot::Buffer { target: ELEMENT_ARRAY_BUFFER });
        let end = offset as u64 + (count * size) as u64;
        let bytes = self.buffer_bytes(buffer, end, "the index array")?;
        let indices = bytes[offset..end as usize].chunks(size).map(|index| match *index {
            [a, b] => u16::from_ne_bytes([a, b]).into(),
            _ => index[0].into(),
        });
        self.draw(mode, indices.collect())
    }

    fn draw(&mut self, mode: u32, indices: Vec<usize>) -> Outcome {
        self.one_of("primitive", mode, &Vec::from_iter(POINTS..=TRIANGLE_FAN))?;
        let whole = indices.len().is_multiple_of(match mode {
            TRIANGLES => 3,
            LINES => 2,
            _ => 1,
        });
        require!(whole, INVALID_VALUE, "{} vertices end in part of a primitive", indices.len());
        let surface = self.surface()?;
        let inputs = if self.is_es1() { self.es1_inputs() } else { self.program_inputs(mode)? };
        let Some(&highest) = indices.iter().max() else {
            self.note_redundant("there is nothing to draw");
            return Ok(());
        };

        let enabled = self.streams(highest)?;
        let mut streams = BTreeMap::new();
        for (name, wanted) in inputs.arrays {
            let found = enabled.iter().find(|(array, _)| *array == wanted);
            let (_, stream) =
                found.ok_or_else(|| violation!(INVALID_OPERATION, "{name} is not enabled"))?;
            streams.insert(name, stream.clone());
        }
        let positions = streams.get("a_position");
        let positions =
            positions.ok_or_else(|| violation!(INVALID_OPERATION, "no a_position is declared"))?;
        let positions: Vec<_> = positions.fetch(&indices).into_iter().map(Vec4::truncate).collect();
        require!(
            positions.iter().all(|it| it.is_finite()),
            INVALID_VALUE,
            "a position is not finite"
        );

        let textures = inputs.texture_units.into_iter().map(|unit| self.sampled_texture(unit));
        let textures = textures.collect::<Outcome<Vec<_>>>()?;
        let fixed_function = self.is_es1().then(|| self.fixed_function(&textures)).transpose()?;
        let clip_from_object =
            match (&fixed_function, inputs.uniforms.get("u_mvp").map(Vec::as_slice)) {
                (Some(state), _) => state.projection * state.modelview,
                (None, Some(&[x, y, z, w])) => Mat4::from_cols(x, y, z, w),
                _ => return Err(violation!(INVALID_OPERATION, "no u_mvp[4] is declared")),
            };

        let on = |capability| self.is_on(Slot::Enabled(capability));
        let tests_depth = on(DEPTH_TEST) && surface.has_depth;
        let blend = self.floats_or(Slot::BlendFunc, [ONE as f32, ZERO as f32]);
        let draw = Draw {
            mode,
            positions,
            clip_from_object,
            target: surface.target,
            viewport: self.rectangle(Slot::Viewport),
            scissor: self.scissor_box(),
            front_face: self.word_or(Slot::FrontFace, CCW),
            culled_face: on(CULL_FACE).then(|| self.word_or(Slot::CullFace, BACK)),
            blend: on(BLEND).then_some((blend[0] as u32, blend[1] as u32)),
            depth_test: tests_depth.then(|| self.word_or(Slot::DepthFunc, LESS)),
            depth_write: tests_depth && self.writes_depth(),
            textures,
            fixed_function,
            program: self.word(Slot::Program),
            uniforms: inputs.uniforms,
            indices,
            streams,
        };
        self.log.draws.push(draw);

        // ES 1.1 leaves the current value of each enabled array undefined.
        for (array, _) in enabled {
            self.store(Slot::Current(array), &[f32::NAN; 4]);
        }
        self.track_color();
        Ok(())
    }

    fn es1_inputs(&self) -> Inputs {
        let arrays = ES1_ARRAYS.into_iter().filter(|&(_, array)| {
            array == Array::Position || self.is_on(Slot::ArrayEnabled(array))
        });
        let units = (0..self.texture_units()).filter(|&unit| self.is_on(Slot::Texturing { unit }));
        Inputs {
            arrays: arrays.map(|(name, array)| (name.into(), array)).collect(),
            texture_units: units.collect(),
            uniforms: BTreeMap::new(),
        }
    }
}
