//! `palmlight cook`: prepares a folder of assets for devices, and redoes only what has changed.

mod jobs;
mod manifest;
mod plan;
mod table;

use crate::cook_options::{self, Settings};
use crate::{Failure, print, progress};
use clap::{Arg, ArgMatches, Command, value_parser};
use jobs::{Done, Product, Worker};
use manifest::Manifest;
use palmlight::{FileKind, OutputFile};
use plan::{Job, Plan};
use std::fs::File;
use std::io::{self, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};
use table::Table;

/// The manifest says which files may be replaced.
const ANY_FILE: FileKind = FileKind::new("an asset", |_| true);
/// An interrupted cook loses no more work than this.
const SAVING_INTERVAL: Duration = Duration::from_secs(2);

pub fn command() -> Command {
    let path = |name: &'static str, help: &'static str| {
        Arg::new(name)
            .value_name("DIR")
            .help(help)
            .required(true)
            .value_parser(value_parser!(PathBuf))
    };
    Command::new("cook")
        .about("Prepare a folder of assets for devices; --profile sizes its textures for one")
        .args([
            path("DIR", "The assets, which are never changed"),
            path("output", "Where the cooked ones go").long("output"),
        ])
        .arg(cook_options::textures())
}

pub fn run(arguments: &ArgMatches) -> Result<(), Failure> {
    let [input, output] =
        ["DIR", "output"].map(|name| arguments.get_one::<PathBuf>(name).expect("it is required"));
    folder(input, output, &Settings::of(arguments, None)?, &print)
}

fn unwritable(path: &Path, error: io::Error) -> Failure {
    Failure::new(
        &format!("cannot write {path:?}: {error}"),
        "choose an --output that you can write to, and that has room",
    )
}

/// Goes on past a file that fails, and fails at the end. `show` is given the table.
pub fn folder(
    input: &Path,
    output: &Path,
    settings: &Settings,
    show: &dyn Fn(&str) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let plan = Plan::new(input, output, settings)?;
    let mut table = Table::default();
    let mut manifest = Manifest::claim(&plan, &mut |path| table.add_removed(path))?;
    plan.faults.iter().for_each(|why| eprintln!("palmlight: {why}"));
    let worker = Worker::new(&plan, manifest.clone(), settings.largest_texture);
    let bar = progress::bar("cooking", plan.jobs.iter().map(Job::weight).sum());

    let (mut failures, mut saved) = (plan.faults.len(), Instant::now());
    let (waiting, (sender, results)) = (Mutex::new(plan.jobs.iter()), mpsc::sync_channel(0));
    let stored = thread::scope(|scope| {
        for sender in vec![sender; thread::available_parallelism().map_or(1, NonZero::get)] {
            let next = || waiting.lock().ok()?.next();
            let worker = &worker;
            scope.spawn(move || {
                std::iter::from_fn(next)
                    .try_for_each(|job| sender.send((job, worker.work(job))).ok())
            });
        }
        // One thread writes, so that a signal finds one temporary file to remove.
        for (job, result) in results {
            match result {
                Ok(Done { product, entry }) => {
                    let is_fresh = product.is_some();
                    product.map_or(Ok(()), |product| store(&plan, job, product))?;
                    entry.warnings.iter().for_each(|it| {
                        bar.suspend(|| eprintln!("palmlight: {:?}: {it}", job.inside))
                    });
                    table.add(job, &entry, is_fresh);
                    manifest.set(job, Some(entry));
                }
                Err(Failure::Other(message) | Failure::Usage(message)) => {
                    bar.suspend(|| eprintln!("palmlight: {message}"));
                    failures += 1;
                }
            }
            bar.inc(job.weight());
            if saved.elapsed() > SAVING_INTERVAL {
                manifest.save(&plan)?;
                saved = Instant::now();
            }
        }
        Ok::<(), Failure>(())
    });
    bar.finish_and_clear();
    stored.and(manifest.save(&plan))?;
    show(&table.to_string())?;
    match failures {
        0 => Ok(()),
        _ => Err(Failure::new(
            &format!("{failures} of the files could not be cooked"),
            "mend or remove each, and cook again",
        )),
    }
}

fn store(plan: &Plan, job: &Job, product: Product) -> Result<(), Failure> {
    let path = plan.output.join(&job.inside);
    let mut output = OutputFile::create(&path, ANY_FILE)?;
    let written = match product {
        Product::Cooked(cooked) => output.file().write_all(cooked.bytes()),
        Product::Copy => File::open(&job.source)
            .and_then(|mut file| io::copy(&mut file, output.file()))
            .map(drop),
    };
    written.map_err(|error| unwritable(&path, error))?;
    Ok(output.commit()?)
}
