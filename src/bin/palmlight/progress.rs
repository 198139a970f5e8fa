//! Progress bars, on a terminal.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use palmlight::{Loader, Model};
use std::io::{self, IsTerminal};
use std::path::{self, Path};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::{thread, time::Duration};

const PATIENCE: Duration = Duration::from_millis(300);
const STEPS: u64 = 100;

fn styled(doing: &str, bar: ProgressBar) -> ProgressBar {
    let style =
        ProgressStyle::with_template(&format!("{doing} [{{bar:30}}] {{percent}}% {{elapsed}}"));
    bar.with_style(style.expect("the template is valid").progress_chars("=> "))
}

#[cfg(feature = "cook")]
pub fn bar(doing: &str, steps: u64) -> ProgressBar {
    let bar = styled(doing, ProgressBar::new(steps));
    bar.enable_steady_tick(Duration::from_millis(250));
    bar
}

/// Loads the model that a command names, with a bar if that takes long.
pub fn load(path: &Path, loader: &Loader) -> palmlight::Result<Model> {
    // A name that was typed means the file here, even if another lies beside the executable.
    let here = path::absolute(path).ok().filter(|here| here.exists());
    let path = here.as_deref().unwrap_or(path);
    if !io::stderr().is_terminal() {
        return loader.model(path);
    }
    let bar = &styled(
        "loading",
        ProgressBar::with_draw_target(Some(STEPS), ProgressDrawTarget::hidden()),
    );
    let model = thread::scope(|scope| {
        let (_loading, ended) = mpsc::channel::<()>();
        // On a thread, since one large mesh or image reports nothing for a long time.
        // If there is no memory for one, the model loads without a bar.
        let _ = thread::Builder::new().spawn_scoped(scope, move || {
            while ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                if bar.is_hidden() {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                }
                bar.tick();
            }
        });
        loader.model_with_progress(path, |done| bar.set_position((done * STEPS as f32) as u64))
    });
    bar.finish_and_clear();
    model
}
