//! ES 2.0's shaders, programs and uniforms. A failure to compile or link is also a violation.

use super::arrays::{Array, attribute};
use super::context::{Context, Outcome, Slot, unsigned};
use super::draws::Inputs;
use super::entry::{In, Out};
use super::gl::*;
use super::glsl::{self, Interface, Variable};
use glam::Vec4;
use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

/// Each program has locations of its own, so that one used with the wrong program is caught.
const LOCATIONS_PER_PROGRAM: i32 = 256;

/// The two share a namespace. A program keeps its shaders after their names are deleted.
pub(super) enum ShaderObject {
    Shader(Rc<RefCell<Shader>>),
    Program(Rc<RefCell<Program>>),
}

pub(super) struct Shader {
    stage: u32,
    source: String,
    build: Build,
}

#[derive(Default)]
pub(super) struct Program {
    shaders: BTreeMap<u32, Rc<RefCell<Shader>>>,
    wanted_locations: BTreeMap<String, u32>,
    arrays: Vec<(String, Array)>,
    build: Build,
}

/// What came of the last compile or link.
#[derive(Default)]
struct Build {
    interface: Option<Interface>,
    log: String,
}

impl Build {
    fn finish(&mut self, outcome: Outcome<Interface>) -> Outcome {
        self.log = outcome.as_ref().err().map(|it| it.sentence.clone()).unwrap_or_default();
        self.interface = None;
        self.interface = Some(outcome?);
        Ok(())
    }

    fn interface(&self) -> Outcome<&Interface> {
        self.interface
            .as_ref()
            .ok_or_else(|| violation!(INVALID_OPERATION, "not compiled and linked"))
    }

    fn query(&self, status: u32, parameter: u32, answer: Out<i32>) -> Outcome {
        let value = match parameter {
            INFO_LOG_LENGTH if self.log.is_empty() => 0,
            INFO_LOG_LENGTH => self.log.len() as i32 + 1,
            _ if parameter == status => self.interface.is_some().into(),
            _ => return Err(violation!(INVALID_ENUM, "the mock has no query {parameter:#06x}")),
        };
        answer.write(&[value])
    }

    fn write_log(&self, room: i32, length: Out<i32>, text: Out<u8>) -> Outcome {
        let count = self.log.len().min(unsigned("size", room)?.saturating_sub(1));
        if room > 0 {
            text.write(&[&self.log.as_bytes()[..count], &[0]].concat())?;
        }
        if length.is_null() { Ok(()) } else { length.write(&[count as i32]) }
    }
}

impl Program {
    fn link(&mut self) -> Outcome<Interface> {
        let stage = |stage| match self.shaders.get(&stage) {
            Some(shader) => shader.borrow().build.interface().cloned(),
            None => Err(violation!(INVALID_OPERATION, "the program lacks a shader")),
        };
        let interface = glsl::link(stage(VERTEX_SHADER)?, stage(FRAGMENT_SHADER)?)?;
        self.arrays.clear();
        for Variable { name, .. } in &interface.attributes {
            let index = self.wanted_locations.get(name);
            let index = index
                .ok_or_else(|| violation!(INVALID_OPERATION, "{name} has no bound location"))?;
            let array = Array::Attribute(*index);
            let free = self.arrays.iter().all(|(_, taken)| *taken != array);
            require!(free, INVALID_OPERATION, "{name} shares location {index}");
            self.arrays.push((name.clone(), array));
        }
        Ok(interface)
    }

    /// Each uniform with its first location.
    fn uniforms(&self, name: u32) -> Outcome<impl Iterator<Item = (i32, &Variable)>> {
        let mut next = name as i32 * LOCATIONS_PER_PROGRAM;
        Ok(self.build.interface()?.uniforms.iter().map(move |uniform| {
            let first = next;
            next += uniform.vectors() as i32;
            (first, uniform)
        }))
    }
}

impl Context {
    fn shader(&self, name: u32) -> Outcome<Rc<RefCell<Shader>>> {
        match self.shader_objects.get(name)? {
            ShaderObject::Shader(shader) => Ok(shader.clone()),
            ShaderObject::Program(_) => {
                Err(violation!(INVALID_OPERATION, "{name} is not a shader"))
            }
        }
    }

    fn program(&self, name: u32) -> Outcome<Rc<RefCell<Program>>> {
        match self.shader_objects.get(name)? {
            ShaderObject::Program(program) => Ok(program.clone()),
            ShaderObject::Shader(_) => {
                Err(violation!(INVALID_OPERATION, "{name} is not a program"))
            }
        }
    }

    pub fn create_shader(&mut self, stage: u32) -> Outcome<u32> {
        self.one_of("shader type", stage, &[VERTEX_SHADER, FRAGMENT_SHADER])?;
        let shader = Shader { stage, source: String::new(), build: Build::default() };
        Ok(self.shader_objects.add(ShaderObject::Shader(Rc::new(shader.into()))))
    }

    pub fn create_program(&mut self) -> Outcome<u32> {
        Ok(self.shader_objects.add(ShaderObject::Program(Rc::default())))
    }

    pub fn delete_shader(&mut self, name: u32) -> Outcome {
        if name != 0 {
            self.shader(name)?;
            self.shader_objects.remove(name)?;
        }
        Ok(())
    }

    /// Unlike a driver's, a program that is in use goes at once.
    pub fn delete_program(&mut self, name: u32) -> Outcome {
        if name != 0 {
            self.program(name)?;
            self.shader_objects.remove(name)?;
            self.forget_uniforms(name);
            self.forget(|slot, bound| slot == Slot::Program && bound == name);
        }
        Ok(())
    }

    fn forget_uniforms(&mut self, name: u32) {
        self.forget(|slot, _| matches!(slot, Slot::Uniform { program, .. } if program == name));
    }

    pub fn shader_source(
        &self,
        name: u32,
        count: i32,
        parts: In<In<u8>>,
        lengths: In<i32>,
    ) -> Outcome {
        let count = unsigned("count", count)?;
        let lengths = if lengths.is_null() { vec![-1; count] } else { lengths.read(count)? };
        let parts = parts.read(count)?.into_iter().zip(lengths);
        let parts = parts.map(|(part, length)| match usize::try_from(length) {
            Ok(length) => Ok(String::from_utf8_lossy(&part.read(length)?).into_owned()),
            Err(_) => part.read_c_string(),
        });
        self.shader(name)?.borrow_mut().source = parts.collect::<Outcome<_>>()?;
        Ok(())
    }

    pub fn compile_shader(&self, name: u32) -> Outcome {
        let shader = self.shader(name)?;
        let Shader { stage, source, build } = &mut *shader.borrow_mut();
        build.finish(glsl::compile(*stage, source))
    }

    pub fn attach_shader(&self, program: u32, shader: u32) -> Outcome {
        let (program, shader) = (self.program(program)?, self.shader(shader)?);
        let (shaders, stage) = (&mut program.borrow_mut().shaders, shader.borrow().stage);
        require!(
            !shaders.contains_key(&stage),
            INVALID_OPERATION,
            "that stage is already attached"
        );
        shaders.insert(stage, shader);
        Ok(())
    }

    pub fn bind_attrib_location(&self, program: u32, index: u32, name: In<u8>) -> Outcome {
        attribute(index)?;
        self.program(program)?.borrow_mut().wanted_locations.insert(name.read_c_string()?, index);
        Ok(())
    }

    pub fn link_program(&mut self, name: u32) -> Outcome {
        let program = self.program(name)?;
        self.forget_uniforms(name);
        let outcome = program.borrow_mut().link();
        program.borrow_mut().build.finish(outcome)
    }

    pub fn get_shader(&self, name: u32, parameter: u32, answer: Out<i32>) -> Outcome {
        self.shader(name)?.borrow().build.query(COMPILE_STATUS, parameter, answer)
    }

    pub fn get_program(&self, name: u32, parameter: u32, answer: Out<i32>) -> Outcome {
        self.program(name)?.borrow().build.query(LINK_STATUS, parameter, answer)
    }

    pub fn shader_log(&self, name: u32, room: i32, length: Out<i32>, text: Out<u8>) -> Outcome {
        self.shader(name)?.borrow().build.write_log(room, length, text)
    }

    pub fn program_log(&self, name: u32, room: i32, length: Out<i32>, text: Out<u8>) -> Outcome {
        self.program(name)?.borrow().build.write_log(room, length, text)
    }

    pub fn use_program(&mut self, name: u32) -> Outcome {
        if name != 0 {
            self.program(name)?.borrow().build.interface()?;
        }
        self.set(Slot::Program, &[name])
    }

    pub fn uniform_location(&self, program: u32, name: In<u8>) -> Outcome<i32> {
        let name = name.read_c_string()?;
        for (first, uniform) in self.program(program)?.borrow().uniforms(program)? {
            let mut elements = 0..uniform.length.unwrap_or(0) as i32;
            let element = elements.find(|i| name == format!("{}[{i}]", uniform.name));
            if name == uniform.name || element.is_some() {
                return Ok(first + element.unwrap_or(0));
            }
        }
        Ok(-1)
    }

    /// The current program's uniform at a location, and how many elements are left from there.
    /// Location -1 has none, and GL ignores what is sent to it.
    fn uniform_at(&self, location: i32) -> Outcome<Option<(Variable, usize)>> {
        let name = self.word(Slot::Program);
        for (first, uniform) in self.program(name)?.borrow().uniforms(name)? {
            let end = first + uniform.vectors() as i32;
            if (first..end).contains(&location) {
                return Ok(Some((uniform.clone(), (end - location) as usize)));
            }
        }
        require!(location == -1, INVALID_OPERATION, "program {name} has no location {location}");
        Ok(None)
    }

    pub fn uniform_sampler(&mut self, location: i32, unit: i32) -> Outcome {
        let Some((uniform, _)) = self.uniform_at(location)? else { return Ok(()) };
        require!(uniform.is_sampler(), INVALID_OPERATION, "{} is not a sampler", uniform.name);
        let unit = self.unit_index(TEXTURE0.wrapping_add_signed(unit))?;
        self.set(Slot::Uniform { program: self.word(Slot::Program), location }, &[unit])
    }

    pub fn uniform_vectors(&mut self, location: i32, count: i32, values: In<f32>) -> Outcome {
        let Some((uniform, room)) = self.uniform_at(location)? else { return Ok(()) };
        let (name, precision, count) =
            (&uniform.name, uniform.precision, unsigned("count", count)?);
        require!(!uniform.is_sampler(), INVALID_OPERATION, "{name} is not a vec4");
        require!(
            count <= room,
            INVALID_OPERATION,
            "{name} has room for {room} vectors, not {count}"
        );
        let values = values.read(4 * count)?;
        for value in &values {
            require!(value.is_finite(), INVALID_VALUE, "{value} in {name} is not finite");
            let fits = value.abs() <= precision.range();
            require!(
                fits,
                INVALID_VALUE,
                "{value} in {name} is past {precision:?} precision's range"
            );
        }
        let program = self.word(Slot::Program);
        let slots = (location..).map(|location| Slot::Uniform { program, location });
        self.set_all(slots.zip(values.chunks(4)))
    }

    pub fn program_inputs(&self, mode: u32) -> Outcome<Inputs> {
        let name = self.word(Slot::Program);
        let program = self.program(name)?;
        let program = program.borrow();
        let sized = mode != POINTS || program.build.interface()?.sets_point_size;
        require!(sized, INVALID_OPERATION, "points are undefined without gl_PointSize");
        let mut inputs = Inputs { arrays: program.arrays.clone(), ..Inputs::default() };
        for (first, uniform) in program.uniforms(name)? {
            let slot = |i| Slot::Uniform { program: name, location: first + i as i32 };
            let unset = (0..uniform.vectors()).find(|&i| !self.settings.contains_key(&slot(i)));
            if let Some(i) = unset {
                return Err(violation!(
                    INVALID_OPERATION,
                    "vector {i} of {} was never set",
                    uniform.name
                ));
            }
            if uniform.is_sampler() {
                inputs.texture_units.push(self.word(slot(0)));
            } else {
                let vectors =
                    (0..uniform.vectors()).map(|i| Vec4::from(self.floats_or(slot(i), [0.0; 4])));
                inputs.uniforms.insert(uniform.name.clone(), vectors.collect());
            }
        }
        inputs.texture_units.sort_unstable();
        Ok(inputs)
    }
}
