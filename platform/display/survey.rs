//! What displays there are and what is wrong with them, found without changing the screen.

use super::device::file::DeviceNode;
use super::egl::{self, EglReport};
use super::machine::Machine;
use super::{DisplayKind, fbdev, kms};
use crate::platform::Problem;
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub(crate) struct Survey {
    pub displays: Vec<DisplayReport>,
    /// What `--display auto` would take.
    pub chosen: Option<DisplayKind>,
    pub egl: Option<EglReport>,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct DisplayReport {
    pub kind: String,
    /// Empty if there is none of this kind.
    pub device: String,
    pub usable: bool,
    /// For one that is not usable, the last says why.
    pub details: Vec<String>,
}

struct Finding {
    kind: DisplayKind,
    device: String,
    details: Vec<String>,
    /// Whether it has a screen to draw on.
    verdict: Result<bool>,
}

impl Finding {
    fn absent(kind: DisplayKind, error: Error) -> Self {
        Self { kind, device: String::new(), details: Vec::new(), verdict: Err(error) }
    }
}

type Examine<T> = fn(&dyn Machine, &DeviceNode<T>, &mut Vec<String>) -> Result<bool>;

fn examine_all<T: ?Sized>(
    machine: &dyn Machine,
    kind: DisplayKind,
    nodes: Vec<DeviceNode<T>>,
    examine: Examine<T>,
    none: fn() -> Error,
) -> Vec<Finding> {
    let finding = |node: DeviceNode<T>| {
        let mut details = Vec::new();
        let verdict = examine(machine, &node, &mut details);
        Finding { kind, device: node.path.display().to_string(), details, verdict }
    };
    let mut findings: Vec<_> = nodes.into_iter().map(finding).collect();
    if findings.iter().all(|finding| matches!(finding.verdict, Ok(false))) {
        findings.push(Finding::absent(kind, none()));
    }
    findings
}

fn examine_x11() -> Finding {
    #[cfg(feature = "x11")]
    let details = super::x11::examine();
    #[cfg(not(feature = "x11"))]
    let details = Err(super::left_out(DisplayKind::X11));
    match details {
        Ok(details) => {
            let device = std::env::var("DISPLAY").unwrap_or_default();
            Finding { kind: DisplayKind::X11, device, details, verdict: Ok(true) }
        }
        Err(error) => Finding::absent(DisplayKind::X11, error),
    }
}

fn examine_sdl() -> Finding {
    #[cfg(feature = "sdl")]
    let details = super::sdl::examine();
    #[cfg(not(feature = "sdl"))]
    let details = Err(super::left_out(DisplayKind::Sdl));
    match details {
        Ok((device, details)) => {
            Finding { kind: DisplayKind::Sdl, device, details, verdict: Ok(true) }
        }
        Err(error) => Finding::absent(DisplayKind::Sdl, error),
    }
}

pub(super) fn of(machine: &dyn Machine) -> Survey {
    use DisplayKind::{Fbdev, Kms, Sdl, X11};
    let mut findings = vec![examine_x11()];
    findings.extend(examine_all(machine, Kms, machine.cards(), kms::examine, kms::no_screen));
    let framebuffers = machine.framebuffers();
    findings.extend(examine_all(
        machine,
        Fbdev,
        framebuffers,
        fbdev::examine,
        fbdev::no_framebuffer,
    ));

    findings.push(examine_sdl());

    let egl = egl::library::with_any_egl(EglReport::gather);
    let libraries = egl::library::check();
    let is_usable = |it: &Finding| libraries.is_ok() && matches!(it.verdict, Ok(true));
    let chosen =
        super::screens().find(|&kind| findings.iter().any(|it| it.kind == kind && is_usable(it)));

    // That a kind is absent is no problem while another works, nor is the desktop that one runs in.
    let is_tried = |it: &Finding| super::screens().any(|kind| kind == it.kind);
    let matters = |it: &&Finding| {
        is_tried(it)
            && (chosen.is_none() || !matches!(chosen, Some(X11 | Sdl)) && !it.device.is_empty())
    };
    let failures = findings.iter().filter(matters).map(|finding| finding.verdict.as_ref().err());
    let mut problems = Vec::new();
    for error in
        [libraries.as_ref().err(), egl.as_ref().err()].into_iter().chain(failures).flatten()
    {
        let problem = Problem::from(error.clone());
        if !problems.contains(&problem) {
            problems.push(problem);
        }
    }

    let report = |finding: &Finding| {
        let error = finding.verdict.as_ref().err().or(libraries.as_ref().err());
        let reason = error.map(|error| error.reason().to_string());
        DisplayReport {
            kind: finding.kind.to_string(),
            device: finding.device.clone(),
            usable: is_usable(finding),
            details: finding.details.iter().cloned().chain(reason).collect(),
        }
    };
    Survey { displays: findings.iter().map(report).collect(), chosen, egl: egl.ok(), problems }
}
