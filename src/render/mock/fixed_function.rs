//! ES 1.1's own state: matrices, lights, the material, fog and texture environments.

use super::arrays::Array;
use super::context::{Context, Outcome, Slot};
use super::entry::In;
use super::es1::*;
use super::raster::COMPARISONS;
use super::snapshot::{BoundTexture, FixedFunction, Fog, Light};
use glam::{Mat4, Vec3, Vec4};

const MAX_LIGHTS: u32 = 8;
const BLACK: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
const DARK_GREY: [f32; 4] = [0.2, 0.2, 0.2, 1.0];

/// The argument of a function that comes in an `f` and an `fv` form.
enum Values {
    One(f32),
    Many(In<f32>),
}

impl Values {
    fn read(self, parameter: u32) -> Outcome<Vec<f32>> {
        let count = match parameter {
            AMBIENT | DIFFUSE | SPECULAR | EMISSION | AMBIENT_AND_DIFFUSE | POSITION => 4,
            FOG_COLOR | LIGHT_MODEL_AMBIENT => 4,
            SPOT_DIRECTION => 3,
            _ => 1,
        };
        let values = match self {
            Self::One(value) => vec![value],
            Self::Many(values) => values.read(count)?,
        };
        require!(values.len() == count, INVALID_ENUM, "{parameter:#06x} takes {count} values");
        let value = values[0];
        let in_range = match parameter {
            SPOT_EXPONENT | SHININESS => (0.0..=128.0).contains(&value),
            SPOT_CUTOFF => (0.0..=90.0).contains(&value) || value == 180.0,
            CONSTANT_ATTENUATION..=QUADRATIC_ATTENUATION | FOG_DENSITY => value >= 0.0,
            _ => true,
        };
        require!(in_range, INVALID_VALUE, "{value} is out of range for {parameter:#06x}");
        Ok(values)
    }
}

macro_rules! both_forms {
    ($($scalar:ident, $vector:ident => $setter:ident($($argument:ident),*);)*) => {$(
        pub fn $scalar(&mut self, $($argument: u32,)* value: f32) -> Outcome {
            self.$setter($($argument,)* Values::One(value))
        }

        pub fn $vector(&mut self, $($argument: u32,)* values: In<f32>) -> Outcome {
            self.$setter($($argument,)* Values::Many(values))
        }
    )*};
}

impl Context {
    both_forms! {
        fog_scalar, fog => set_fog(parameter);
        light_model_scalar, light_model => set_light_model(parameter);
        light_scalar, light => set_light(light, parameter);
        material_scalar, material => set_material(face, parameter);
    }

    fn set_fog(&mut self, parameter: u32, values: Values) -> Outcome {
        let parameters = [FOG_MODE, FOG_DENSITY, FOG_START, FOG_END, FOG_COLOR];
        self.one_of("fog parameter", parameter, &parameters)?;
        let values = values.read(parameter)?;
        if parameter == FOG_MODE {
            self.one_of("fog mode", values[0] as u32, &[LINEAR, EXP, EXP2])?;
        }
        self.set(Slot::Fog(parameter), &values)
    }

    fn set_light_model(&mut self, parameter: u32, values: Values) -> Outcome {
        self.one_of("light model", parameter, &[LIGHT_MODEL_AMBIENT, LIGHT_MODEL_TWO_SIDE])?;
        self.set(Slot::LightModel(parameter), &values.read(parameter)?)
    }

    fn set_light(&mut self, light: u32, parameter: u32, values: Values) -> Outcome {
        let light = light.wrapping_sub(LIGHT0);
        require!(
            light < MAX_LIGHTS,
            INVALID_ENUM,
            "light {light} is past the limit of {MAX_LIGHTS}"
        );
        self.one_of(
            "light parameter",
            parameter,
            &Vec::from_iter(AMBIENT..=QUADRATIC_ATTENUATION),
        )?;
        let (values, modelview) = (values.read(parameter)?, self.matrix(MODELVIEW, 0));
        let values = match parameter {
            POSITION => (modelview * Vec4::from_slice(&values)).to_array().to_vec(),
            SPOT_DIRECTION => {
                (modelview * Vec3::from_slice(&values).extend(0.0)).to_array()[..3].to_vec()
            }
            _ => values,
        };
        self.set(Slot::Light { light, parameter }, &values)
    }

    fn set_material(&mut self, face: u32, parameter: u32, values: Values) -> Outcome {
        self.one_of("material face", face, &[FRONT_AND_BACK])?;
        let parameters = [AMBIENT, DIFFUSE, AMBIENT_AND_DIFFUSE, SPECULAR, EMISSION, SHININESS];
        self.one_of("material parameter", parameter, &parameters)?;
        let values = values.read(parameter)?;
        match parameter {
            AMBIENT | DIFFUSE | AMBIENT_AND_DIFFUSE
                if self.is_on(Slot::Enabled(COLOR_MATERIAL)) =>
            {
                self.note_redundant("GL_COLOR_MATERIAL overwrites ambient and diffuse");
                Ok(())
            }
            AMBIENT_AND_DIFFUSE => {
                self.set_all([AMBIENT, DIFFUSE].map(|part| (Slot::Material(part), &values[..])))
            }
            _ => self.set(Slot::Material(parameter), &values),
        }
    }

    pub fn color(&mut self, r: f32, g: f32, b: f32, a: f32) -> Outcome {
        self.set(Slot::Current(Array::Color), &[r, g, b, a])?;
        self.track_color();
        Ok(())
    }

    /// The material keeps the colour even after `GL_COLOR_MATERIAL` is switched off.
    pub fn track_color(&mut self) {
        if self.is_on(Slot::Enabled(COLOR_MATERIAL)) {
            let color = self.floats_or(Slot::Current(Array::Color), [1.0; 4]);
            self.store(Slot::Material(AMBIENT), &color);
            self.store(Slot::Material(DIFFUSE), &color);
        }
    }

    pub fn alpha_func(&mut self, comparison: u32, reference: f32) -> Outcome {
        self.one_of("comparison", comparison, COMPARISONS)?;
        self.set(Slot::AlphaFunc, &[comparison as f32, reference])
    }

    pub fn point_size(&mut self, size: f32) -> Outcome {
        require!(size > 0.0, INVALID_VALUE, "a point size of {size} is out of range");
        self.set(Slot::PointSize, &[size])
    }

    pub fn tex_env(&mut self, target: u32, parameter: u32, value: impl Into<f64>) -> Outcome {
        self.one_of("environment target", target, &[TEXTURE_ENV])?;
        let combiners =
            [REPLACE, MODULATE, ADD, ADD_SIGNED, INTERPOLATE, SUBTRACT, DOT3_RGB, DOT3_RGBA];
        let operands = [SRC_ALPHA, ONE_MINUS_SRC_ALPHA, SRC_COLOR, ONE_MINUS_SRC_COLOR];
        let allowed: &[u32] = match parameter {
            TEXTURE_ENV_MODE => &[MODULATE, DECAL, BLEND, ADD, REPLACE, COMBINE],
            COMBINE_RGB => &combiners,
            COMBINE_ALPHA => &combiners[..6],
            SRC0_RGB..=SRC2_RGB | SRC0_ALPHA..=SRC2_ALPHA => {
                &[TEXTURE, CONSTANT, PRIMARY_COLOR, PREVIOUS]
            }
            OPERAND0_RGB..=OPERAND2_RGB => &operands,
            OPERAND0_ALPHA..=OPERAND2_ALPHA => &operands[..2],
            RGB_SCALE | ALPHA_SCALE => &[1, 2, 4],
            _ => &[],
        };
        let value = value.into();
        let known = allowed.iter().any(|&choice| f64::from(choice) == value);
        require!(known, INVALID_ENUM, "environment parameter {parameter:#06x} cannot be {value}");
        self.set(Slot::TexEnv { unit: self.word(Slot::ActiveTexture), parameter }, &[value])
    }

    pub fn tex_env_color(&mut self, target: u32, parameter: u32, color: In<f32>) -> Outcome {
        self.one_of("environment target", target, &[TEXTURE_ENV])?;
        self.one_of("environment vector", parameter, &[TEXTURE_ENV_COLOR])?;
        self.set(Slot::TexEnv { unit: self.word(Slot::ActiveTexture), parameter }, &color.read(4)?)
    }

    pub fn matrix_mode(&mut self, mode: u32) -> Outcome {
        self.one_of("matrix mode", mode, &[MODELVIEW, PROJECTION, TEXTURE])?;
        self.set(Slot::MatrixMode, &[mode])
    }

    fn matrix(&self, mode: u32, unit: u32) -> Mat4 {
        let identity = Mat4::IDENTITY.to_cols_array();
        Mat4::from_cols_array(&self.floats_or(Slot::Matrix { mode, unit }, identity))
    }

    fn current_stack(&self) -> (u32, u32) {
        let mode = self.word_or(Slot::MatrixMode, MODELVIEW);
        (mode, if mode == TEXTURE { self.word(Slot::ActiveTexture) } else { 0 })
    }

    fn load(&mut self, columns: &[f32]) -> Outcome {
        let (mode, unit) = self.current_stack();
        self.set(Slot::Matrix { mode, unit }, columns)
    }

    pub fn load_identity(&mut self) -> Outcome {
        self.load(&Mat4::IDENTITY.to_cols_array())
    }

    pub fn load_matrix(&mut self, columns: In<f32>) -> Outcome {
        self.load(&columns.read(16)?)
    }

    pub fn push_matrix(&mut self) -> Outcome {
        let (mode, unit) = self.current_stack();
        let (top, depth) = (self.matrix(mode, unit), if mode == MODELVIEW { 16 } else { 2 });
        let below = self.pushed_matrices.entry(Slot::Matrix { mode, unit }).or_default();
        require!(
            below.len() + 1 < depth,
            STACK_OVERFLOW,
            "the stack overflows its depth of {depth}"
        );
        below.push(top);
        Ok(())
    }

    pub fn pop_matrix(&mut self) -> Outcome {
        let (mode, unit) = self.current_stack();
        let slot = Slot::Matrix { mode, unit };
        let top = self.pushed_matrices.get_mut(&slot).and_then(Vec::pop);
        let top = top.ok_or_else(|| violation!(STACK_UNDERFLOW, "the stack underflows"))?;
        self.store(slot, &top.to_cols_array());
        Ok(())
    }

    /// The state that a draw uses, unless some of it is undefined.
    pub fn fixed_function(&self, textures: &[BoundTexture]) -> Outcome<FixedFunction> {
        let on = |capability| self.is_on(Slot::Enabled(capability));
        let has = |array| self.is_on(Slot::ArrayEnabled(array));
        let undefined = |slot| self.floats_or(slot, [0.0])[0].is_nan();
        let (lighting, color_material) = (on(LIGHTING), on(COLOR_MATERIAL));
        let colored = !lighting || color_material;
        // Coordinates make no difference to a texture of one pixel.
        let mapped = textures.iter().filter(|texture| texture.size.max_element() > 1);
        let needed = mapped.map(|texture| Array::TexCoord(texture.unit));
        // Only a light reads the normal: ambient and emissive colour do not depend on it.
        let shines = lighting && (0..MAX_LIGHTS).any(|light| on(LIGHT0 + light));
        for array in
            needed.chain(colored.then_some(Array::Color)).chain(shines.then_some(Array::Normal))
        {
            require!(
                has(array) || !undefined(Slot::Current(array)),
                INVALID_OPERATION,
                "the current {array:?} is undefined since a draw with that array on"
            );
        }
        require!(
            colored || !(undefined(Slot::Material(AMBIENT)) || undefined(Slot::Material(DIFFUSE))),
            INVALID_OPERATION,
            "the material is undefined since GL_COLOR_MATERIAL overwrote it"
        );

        let vector = |slot, default| Vec4::from(self.floats_or(slot, default));
        let known = |slot, default| Some(vector(slot, default)).filter(|value| !value.is_nan());
        let scalar = |slot, default| self.floats_or(slot, [default])[0];
        let [comparison, reference] = self.floats_or(Slot::AlphaFunc, [ALWAYS as f32, 0.0]);
        let lights = (0..MAX_LIGHTS).filter(|light| lighting && on(LIGHT0 + light));
        let mode =
            |unit| self.word_or(Slot::TexEnv { unit, parameter: TEXTURE_ENV_MODE }, MODULATE);
        Ok(FixedFunction {
            modelview: self.matrix(MODELVIEW, 0),
            projection: self.matrix(PROJECTION, 0),
            texture_matrices: [0, 1].map(|unit| self.matrix(TEXTURE, unit)),
            texture_modes: [0, 1].map(mode),
            color: known(Slot::Current(Array::Color), [1.0; 4]).filter(|_| !has(Array::Color)),
            lighting,
            lights: lights.map(|light| self.light_snapshot(light)).collect(),
            scene_ambient: vector(Slot::LightModel(LIGHT_MODEL_AMBIENT), DARK_GREY),
            two_sided: scalar(Slot::LightModel(LIGHT_MODEL_TWO_SIDE), 0.0) != 0.0,
            normalize: on(NORMALIZE),
            rescale_normal: on(RESCALE_NORMAL),
            color_material,
            ambient: known(Slot::Material(AMBIENT), DARK_GREY),
            diffuse: known(Slot::Material(DIFFUSE), [0.8, 0.8, 0.8, 1.0]),
            specular: vector(Slot::Material(SPECULAR), BLACK),
            emission: vector(Slot::Material(EMISSION), BLACK),
            shininess: scalar(Slot::Material(SHININESS), 0.0),
            alpha_test: on(ALPHA_TEST).then_some((comparison as u32, reference)),
            fog: on(FOG).then(|| Fog {
                mode: self.word_or(Slot::Fog(FOG_MODE), EXP),
                color: vector(Slot::Fog(FOG_COLOR), [0.0; 4]),
                start: scalar(Slot::Fog(FOG_START), 0.0),
                end: scalar(Slot::Fog(FOG_END), 1.0),
                density: scalar(Slot::Fog(FOG_DENSITY), 1.0),
            }),
            point_size: scalar(Slot::PointSize, 1.0),
        })
    }

    fn light_snapshot(&self, light: u32) -> Light {
        let slot = |parameter| Slot::Light { light, parameter };
        let scalar = |parameter, default| self.floats_or(slot(parameter), [default])[0];
        let color = if light == 0 { [1.0; 4] } else { BLACK };
        Light {
            position: self.floats_or(slot(POSITION), [0.0, 0.0, 1.0, 0.0]).into(),
            ambient: self.floats_or(slot(AMBIENT), BLACK).into(),
            diffuse: self.floats_or(slot(DIFFUSE), color).into(),
            specular: self.floats_or(slot(SPECULAR), color).into(),
            spot_direction: self.floats_or(slot(SPOT_DIRECTION), [0.0, 0.0, -1.0]).into(),
            spot_exponent: scalar(SPOT_EXPONENT, 0.0),
            spot_cutoff: scalar(SPOT_CUTOFF, 180.0),
            attenuation: Vec3::new(
                scalar(CONSTANT_ATTENUATION, 1.0),
                scalar(LINEAR_ATTENUATION, 0.0),
                scalar(QUADRATIC_ATTENUATION, 0.0),
            ),
        }
    }
}
