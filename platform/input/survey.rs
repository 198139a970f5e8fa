//! Lists the input devices for `doctor`, without grabbing or changing any.

use super::decode::InputKind;
use super::machine::{Machine, cannot_open, is_unplugged};
use super::nubs;
use crate::platform::Problem;

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub(crate) struct InputReport {
    pub path: String,
    /// The kernel's, as it is: it may hold control characters.
    pub name: String,
    /// `Ignored` for a node that cannot be opened.
    pub kind: InputKind,
    /// Where a pad's mapping came from, and the mapping.
    pub mapping: Option<String>,
    /// Whether the firmware keeps it while a game runs, for its volume keys and the like.
    pub shared: bool,
}

pub(crate) fn survey() -> (Vec<InputReport>, Vec<Problem>) {
    survey_of(&Machine::real())
}

pub(super) fn survey_of(machine: &Machine) -> (Vec<InputReport>, Vec<Problem>) {
    let (database, faults) = machine.database();
    let (mut reports, mut problems) = (Vec::new(), Vec::<Problem>::new());
    for path in machine.nodes() {
        let (name, kind, mapping, shared) = match machine.open(&path) {
            Ok((_, device)) => {
                let kind = device.kind();
                let mapping =
                    (kind == InputKind::Gamepad).then(|| database.mapping(&device).to_string());
                let is_shared = device.is_the_firmwares();
                (device.name, kind, mapping, is_shared)
            }
            Err(error) => {
                // A missing group is one problem, however many nodes it makes unreadable.
                let problem = Problem::from(cannot_open(&path, &error));
                match problems.iter_mut().find(|known| known.remedy == problem.remedy) {
                    _ if is_unplugged(&error) => {}
                    Some(known) => known.cause += &format!("; nor {}", path.display()),
                    None => problems.push(problem),
                }
                (machine.name_in_sysfs(&path).unwrap_or_default(), InputKind::Ignored, None, false)
            }
        };
        reports.push(InputReport { path: path.display().to_string(), name, kind, mapping, shared });
    }
    problems.extend(faults.into_iter().chain(nubs::obstacles(&machine.root)).map(Problem::from));
    (reports, problems)
}
