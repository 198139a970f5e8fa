//! What the runtime tells a developer unasked, once each: a broken budget, and an empty frame.

use super::cost_report::CostReport;
use super::{Cost, Profile};
use crate::error::printable;
use crate::render::Renderer;
use crate::{Layers, NodeId, Scene, Stats, UVec2, Viewport};
use std::fmt::Write;
use std::mem;

pub(crate) struct Warnings {
    costs: CostReport,
    /// The budgets that any frame has broken.
    pub broken: Vec<Cost>,
    /// How many frames in a row have made no draw.
    blank_frames: u32,
    /// Why the frame's scenes show nothing, if they have been looked at.
    outlook: Outlook,
    told: Vec<Topic>,
    #[cfg(test)]
    pub said: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
enum Outlook {
    #[default]
    NoScene,
    Blank(String),
    Shows,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Topic {
    /// Not a warning, but the look at the first scene that could have given one.
    FirstScene,
    BlankScene,
    NoScene,
    ReplaySize,
    SkippedShader,
}

impl Warnings {
    pub fn new() -> Self {
        Self {
            costs: CostReport::default(),
            broken: Vec::new(),
            blank_frames: 0,
            outlook: Outlook::NoScene,
            told: Vec::with_capacity(5),
            #[cfg(test)]
            said: Vec::new(),
        }
    }

    pub fn say(&mut self, warning: &str) {
        cfg_select! {
            test => self.said.push(printable(warning)),
            // Unlike `eprintln!`, this does not end the game when nobody reads.
            _ => {
                use std::io::Write;
                let _ = writeln!(std::io::stderr(), "palmlight: {}", printable(warning));
            }
        }
    }

    /// Follows each draw of a scene.
    pub fn attribute_costs(&mut self, scene: &Scene, renderer: &Renderer) {
        self.costs.attribute(scene, renderer.draw_costs());
    }

    /// Ends a frame.
    pub fn check_budget(
        &mut self,
        profile: Profile,
        (renderer, stats): (&Renderer, Stats),
        frame: u64,
    ) {
        let budget = profile.budget();
        for cost in Cost::ALL {
            if cost.of(&stats) <= cost.allowed(&budget) || self.broken.contains(&cost) {
                continue;
            }
            self.broken.push(cost);
            let [spent, allowed] = [cost.of(&stats), cost.allowed(&budget)].map(|n| cost.amount(n));
            let mut warning = format!(
                "frame {frame} is over the {profile} profile's budget for {}: {spent}, of {allowed}",
                cost.key()
            );
            for (amount, name) in self.costs.costliest(renderer, cost) {
                let _ = write!(warning, "\n  {:>17}  {name}", cost.amount(amount));
            }
            self.say(&format!("{warning}\n  remedy: {}", cost.remedy()));
        }
        self.costs.clear();
    }

    fn is_news(&mut self, topic: Topic) -> bool {
        let is_news = !self.told.contains(&topic);
        self.told.extend(is_news.then_some(topic));
        is_news
    }

    pub fn replay_has_another_size(&mut self, recorded: UVec2, own: UVec2) {
        if self.is_news(Topic::ReplaySize) {
            let [recorded, own] = [recorded, own].map(|size| format!("{}x{}", size.x, size.y));
            self.say(&format!(
                "the recording is {recorded} and the screen {own}, so the picture differs"
            ));
        }
    }

    pub fn shader_is_skipped(&mut self, name: &str) {
        if self.is_news(Topic::SkippedShader) {
            self.say(&format!(
                "OpenGL ES 1.1 has no shaders, so {name} and any others are left out"
            ));
        }
    }

    /// Looking takes time, so it is done only in the first frame with a scene, and after a frame
    /// that made no draw.
    pub fn look_at(&mut self, scene: &Scene, camera: NodeId, viewport: Viewport, mask: Layers) {
        let is_due = self.blank_frames > 0 || !self.told.contains(&Topic::FirstScene);
        if !is_due || self.outlook == Outlook::Shows || self.told.contains(&Topic::BlankScene) {
            self.outlook = Outlook::Shows;
            return;
        }
        self.outlook =
            match (scene.explain_all(camera, viewport, mask), mem::take(&mut self.outlook)) {
                (None, _) => Outlook::Shows,
                (Some(why), Outlook::Blank(before)) => Outlook::Blank(before + &why),
                (Some(why), _) => Outlook::Blank(why),
            };
    }

    pub fn check_blank(&mut self, stats: &Stats, frame: u64) {
        self.blank_frames =
            if stats.draw_calls == 0 { self.blank_frames.saturating_add(1) } else { 0 };
        let outlook = mem::take(&mut self.outlook);
        if outlook != Outlook::NoScene {
            self.is_news(Topic::FirstScene);
        }
        let (topic, why) = match &outlook {
            // An empty scene may be no more than the background of a menu.
            Outlook::Blank(why) if why.is_empty() && self.blank_frames == 0 => return,
            Outlook::Blank(why) if why.is_empty() => (
                Topic::BlankScene,
                "\n  the scene has no mesh\n    remedy: add one with `scene.add_mesh`",
            ),
            Outlook::Blank(why) => (Topic::BlankScene, &why[..]),
            Outlook::NoScene if self.blank_frames > 1 => (
                Topic::NoScene,
                "\n  no scene was drawn\n    remedy: call `frame.draw(&mut scene, camera)`",
            ),
            _ => return,
        };
        if self.is_news(topic) {
            self.say(&format!("no node can be seen in frame {frame}:{why}"));
        }
    }
}
