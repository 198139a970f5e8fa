//! Spends what is left of a frame's budget on terrain and plants, the most pressing first.

use super::draw_list::Queue;
use super::{Renderer, cull};
use crate::scene::Urgency;
use std::mem;

impl Renderer {
    pub(super) fn work_ahead(&mut self) {
        let Self { scenes, budget, made, .. } = self;
        while let Some((place, urgency)) = Urgency::most(scenes.workshops().map(|it| it.urgency()))
        {
            budget.allow_for(urgency.need);
            if budget.is_spent() || !scenes.workshops().nth(place).is_some_and(|it| it.work(budget))
            {
                break;
            }
        }
        scenes.workshops().for_each(|workshop| workshop.end_frame(made));
        let mut list = mem::take(&mut self.list);
        made.iter()
            .for_each(|item| list.push_in_order(Queue::Opaque, cull::item_draw(item), false));
        // What the GPU has no room for is tried again when it is drawn, which can report that.
        _ = self.gpu.upload(&list, u64::MAX);
        self.list = list.recycled();
        made.clear();
    }
}
