//! Picks a connector, a CRTC and a mode from all cards, whatever their numbers and drivers.

use crate::platform::display::device::card::{Card, Connector};
use crate::platform::display::device::file::{DeviceNode, held_by_another};
use crate::platform::display::machine::Machine;
use crate::{Error, Result};
use drm::control::{Mode, ModeFlags, ModeTypeFlags, connector, connector::State, crtc};
use glam::UVec2;
use std::sync::Arc;

/// A connector with a screen on it, on a card of which this process is the master.
pub(crate) struct Output {
    pub card: Arc<dyn Card>,
    pub connector: Connector,
    pub crtc: crtc::Handle,
    /// The connectors that the CRTC drives now.
    pub driven: Vec<connector::Handle>,
}

impl Output {
    pub fn find(machine: &dyn Machine) -> Result<Self> {
        let (mut outputs, mut errors) = (Vec::new(), Vec::new());
        for node in machine.cards() {
            match Self::on(&node) {
                Ok(output) => outputs.extend(output),
                Err(error) => errors.push(error),
            }
        }
        // A composite connector cannot detect a screen, so it ranks last, and is no fallback when
        // another card fails, as it does under a desktop.
        let best = outputs.into_iter().min_by_key(|output| is_unconfirmed(&output.connector));
        match (best, errors.into_iter().next()) {
            (Some(best), error) if error.is_none() || !is_unconfirmed(&best.connector) => Ok(best),
            (_, error) => Err(error.unwrap_or_else(no_screen)),
        }
    }

    /// `None` if the card has no screen.
    pub fn on(node: &DeviceNode<dyn Card>) -> Result<Option<Self>> {
        let card = node.device.clone()?;
        let connectors = card.connectors();
        let driven_by = |crtc| connectors.iter().filter(move |it| it.current_crtc == Some(crtc));
        let idle_crtc = |connector: &Connector| {
            connector.possible_crtcs.iter().copied().min_by_key(|&crtc| driven_by(crtc).count())
        };
        let best = connectors
            .iter()
            .filter(|it| it.state != State::Disconnected && !it.modes.is_empty())
            .filter_map(|it| Some((it, it.current_crtc.or_else(|| idle_crtc(it))?)))
            .min_by_key(|(it, _)| (is_unconfirmed(it), it.current_crtc.is_none()));
        let Some((connector, crtc)) = best else { return Ok(None) };
        card.set_master().map_err(|_| held_by_another(&node.path))?;
        let driven = driven_by(crtc).map(|it| it.handle).collect();
        Ok(Some(Self { card, connector: connector.clone(), crtc, driven }))
    }

    pub fn mode(&self, size: Option<UVec2>) -> Result<Mode> {
        let Connector { name, modes, .. } = &self.connector;
        let is_preferred = |mode: &&Mode| mode.mode_type().contains(ModeTypeFlags::PREFERRED);
        let Some(size) = size else {
            return Ok(*modes.iter().find(is_preferred).unwrap_or(&modes[0]));
        };
        let matching = modes.iter().filter(|mode| size_of(mode) == size);
        let best = matching.min_by_key(|mode| {
            let is_interlaced = mode.flags().contains(ModeFlags::INTERLACE);
            (!is_preferred(mode), is_interlaced, mode.vrefresh().abs_diff(60))
        });
        best.copied().ok_or_else(|| {
            Error::argument(
                format!("{name} has no mode of {}x{}", size.x, size.y),
                format!("leave `--size` out, or choose one of {}", list_sizes(modes)),
            )
        })
    }
}

fn is_unconfirmed(connector: &Connector) -> bool {
    connector.state != State::Connected
}

pub(crate) fn no_screen() -> Error {
    Error::display(
        "no card in /dev/dri has a screen connected",
        "connect one, and check that the kernel's KMS driver is loaded",
    )
}

pub(super) fn size_of(mode: &Mode) -> UVec2 {
    UVec2::new(mode.size().0.into(), mode.size().1.into())
}

pub(super) fn list_sizes(modes: &[Mode]) -> String {
    let mut sizes = Vec::new();
    for size in modes.iter().map(|mode| format!("{}x{}", mode.size().0, mode.size().1)) {
        if !sizes.contains(&size) {
            sizes.push(size);
        }
    }
    sizes.join(", ")
}
