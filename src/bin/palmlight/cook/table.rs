//! The table of each file's size and memory, before and after.

use super::manifest::Entry;
use super::plan::Job;
use indicatif::HumanBytes;
use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

#[derive(Default)]
pub struct Table(BTreeMap<PathBuf, Row>);

struct Row {
    size: Option<[u64; 2]>,
    memory: Option<[u64; 2]>,
    state: &'static str,
}

impl Table {
    pub fn add(&mut self, job: &Job, entry: &Entry, is_fresh: bool) {
        let state = match (is_fresh, entry.memory) {
            (false, _) => "unchanged",
            (true, Some(_)) => "cooked",
            (true, None) => "copied",
        };
        let size = [entry.sources.values().map(|it| it.length).sum(), entry.output.length];
        self.0.insert(job.inside.clone(), Row { size: Some(size), memory: entry.memory, state });
    }

    pub fn add_removed(&mut self, path: PathBuf) {
        self.0.insert(path, Row { size: None, memory: None, state: "removed" });
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |[a, b]: [String; 2], [c, d]: [String; 2], state: &str, name: &str| {
            writeln!(f, "{a:>11} {b:>11}  {c:>11} {d:>11}  {state:<9}  {name}")
        };
        let shown = |pair: [u64; 2]| pair.map(|it| HumanBytes(it).to_string());
        line(["Size".into(), "after".into()], ["Memory".into(), "after".into()], "", "File")?;
        for (path, Row { size, memory, state }) in &self.0 {
            let name = path.to_string_lossy().replace(char::is_control, "\u{fffd}");
            line(
                size.map(shown).unwrap_or_default(),
                memory.map(shown).unwrap_or_default(),
                state,
                &name,
            )?;
        }
        let counts = ["cooked", "copied", "unchanged"].map(|state| {
            format!("{} {state}", self.0.values().filter(|it| it.state == state).count())
        });
        writeln!(f, "{}", counts.join(", "))
    }
}
