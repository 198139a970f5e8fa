//! What this machine offers a game, and what stands in its way.

use crate::error::printable;
use crate::platform::Problem;
use crate::platform::display::{self, DisplayReport, EglReport, Request};
use crate::platform::firmware::{self, SystemReport};
use crate::platform::input::{self, InputReport};
use crate::render::{self, DriverReport};
use crate::{Backend, DisplayKind, Result, WindowMode};
use glam::UVec2;
use std::fmt;

/// A survey of displays, drivers, input devices and sound, as `palmlight doctor` prints it. A game can
/// print one when [`App::open`](crate::App::open) fails. Taking it changes nothing on the screen.
#[derive(Debug)]
pub struct Diagnosis(Findings);

#[derive(Debug, serde::Serialize)]
struct Findings {
    system: SystemReport,
    chosen: Choice,
    displays: Vec<DisplayReport>,
    egl: Option<EglReport>,
    gl: Vec<DriverReport>,
    inputs: Vec<InputReport>,
    sound: Option<String>,
    problems: Vec<Problem>,
}

/// What `auto` would take.
#[derive(Debug, serde::Serialize)]
struct Choice {
    display: Option<String>,
    backend: Option<String>,
}

impl Diagnosis {
    /// Looks at everything. What cannot be opened becomes a problem in the report.
    pub fn gather() -> Self {
        let display::Survey { displays, chosen, egl, mut problems } = display::survey();
        let mut gl = Vec::new();
        for &backend in render::BACKENDS {
            match describe(backend) {
                Ok(driver) => gl.push(driver),
                // Without EGL, every back end would say the same.
                Err(_) if egl.is_none() => {}
                Err(error) => problems.push(error.about(backend).into()),
            }
        }
        let (inputs, input_problems) = input::survey();
        problems.extend(input_problems);
        let sound = cfg_select! {
            feature = "audio" => crate::platform::audio::survey().map_err(|it| problems.push(it.into())).ok(),
            _ => None,
        };
        let backend = gl.first().map(|driver| driver.backend.clone());
        let chosen = Choice { display: chosen.map(|kind| kind.to_string()), backend };
        Self(Findings {
            system: firmware::survey(),
            chosen,
            displays,
            egl,
            gl,
            inputs,
            sound,
            problems,
        })
    }

    /// The report as JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(&self.0).expect("it holds only strings, numbers and lists")
    }

    /// Puts the console back in text mode after a game was killed outright, and says what it did.
    pub fn restore_console() -> Result<String> {
        display::restore_console()
    }
}

fn describe(backend: Backend) -> Result<DriverReport> {
    let request = Request {
        title: "",
        backends: &[backend],
        size: None,
        window_size: UVec2::splat(16),
        color_bits: None,
        samples: 1,
        window_mode: WindowMode::Windowed,
        is_resizable: true,
    };
    let display = display::open(Some(DisplayKind::Headless), &request, &mut |_| Ok(()))?;
    DriverReport::of_current(backend, &|name| display.gl_function(name))
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut section = |title: &str, entries: Vec<String>| {
            writeln!(f, "{title}")?;
            let none = entries.is_empty().then(|| "none".to_owned());
            let mut entries = entries.into_iter().chain(none);
            entries.try_for_each(|entry| {
                writeln!(f, "  {}", printable(&entry).replace('\n', "\n    "))
            })
        };
        let SystemReport { palmlight, firmware, model, kernel, variables } = &self.0.system;
        let system = [
            format!("firmware: {firmware}"),
            format!("model: {model}"),
            format!("Linux {kernel}, Palmlight {palmlight}"),
        ];
        section("System", [&system[..], variables].concat())?;
        let displays =
            self.0.displays.iter().map(|DisplayReport { kind, device, usable, details }| {
                let state = if *usable { "usable" } else { "not usable" };
                details
                    .iter()
                    .fold(format!("{kind} {device}: {state}"), |text, line| text + "\n" + line)
            });
        section("Displays", displays.collect())?;
        let egl = self
            .0
            .egl
            .iter()
            .map(|egl| format!("EGL {}, {}, from {}", egl.version, egl.vendor, egl.library));
        section("Drivers", egl.chain(self.0.gl.iter().map(DriverReport::to_string)).collect())?;
        let inputs =
            self.0.inputs.iter().map(|InputReport { path, name, kind, mapping, shared }| {
                let shared = if *shared { ", shared with the firmware" } else { "" };
                mapping.iter().fold(format!("{path}: {kind}, \"{name}\"{shared}"), |text, line| {
                    text + "\n" + line
                })
            });
        section("Input devices", inputs.collect())?;
        section("Sound", self.0.sound.iter().cloned().collect())?;
        let choices = [("display", &self.0.chosen.display), ("back end", &self.0.chosen.backend)];
        section(
            "Chosen",
            choices
                .map(|(what, name)| format!("{what}: {}", name.as_deref().unwrap_or("none")))
                .into(),
        )?;
        section(
            "Problems",
            self.0.problems.iter().map(|p| format!("{}\nremedy: {}", p.cause, p.remedy)).collect(),
        )
    }
}
