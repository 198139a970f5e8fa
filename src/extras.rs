//! What an artist has attached to a node, a material or a scene.

use crate::{Error, ErrorKind, Result};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The `extras` of a glTF object, which Blender calls custom properties. Cloning them is cheap.
/// They are kept as JSON and parsed by each call, so read them as a level loads, not every frame.
///
/// ```no_run
/// # use palmlight::*;
/// # let mut scene = Scene::new();
/// let level = scene.add_model(&Model::load("level.glb")?).id();
/// for node in scene.node(level).descendants() {
///     if let Some(enemy) = node.extras().get::<String>("enemy")? {
///         let health: u32 = node.extras().get("health")?.unwrap_or(3);
///         println!("a {enemy} with {health} lives at {}", node.world_position());
///     }
/// }
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Extras(Option<Arc<str>>);

impl Extras {
    pub(crate) const NONE: &'static Self = &Self(None);

    /// Drops the white space of valid JSON, so that how a file was saved makes no difference.
    pub(crate) fn from_json(mut json: String) -> Self {
        let (mut in_string, mut is_escaped) = (false, false);
        json.retain(|character| {
            in_string ^= character == '"' && !is_escaped;
            is_escaped = character == '\\' && !is_escaped;
            in_string || !character.is_ascii_whitespace()
        });
        Self(Some(json.into()))
    }

    /// Sets one key, for a node that the game makes. Fails if JSON cannot hold the value, or if they are not an object.
    pub fn with(self, key: &str, value: impl Serialize) -> Result<Self> {
        let mut values: BTreeMap<String, Box<RawValue>> = self.parse()?.unwrap_or_default();
        let json = serde_json::value::to_raw_value(&value).and_then(|value| {
            values.insert(key.into(), value);
            serde_json::to_string(&values)
        });
        let refusal = |error| {
            Error::argument(format!("{key:?} cannot be JSON: {error}"), "give a plainer value")
        };
        json.map(Self::from_json).map_err(refusal)
    }

    /// Whether the file gave none.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// The value of one key, or `None` if there is no such key. A value that is not a `T` is an
    /// error, but 0 and 1 do for a `bool`, since Blender before 3.5 writes a tick box so.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let parse = |value| {
            let ticked =
                ["false", "true"].get(["0", "1"].iter().position(|it| *it == value).unwrap_or(2));
            let parsed =
                parse(value).or_else(|error| ticked.and_then(|it| parse(it).ok()).ok_or(error));
            parsed.map_err(|error| error.about(format_args!("{key:?}")))
        };
        self.value(key).map(parse).transpose()
    }

    fn value(&self, key: &str) -> Option<&str> {
        let values: BTreeMap<String, &RawValue> = serde_json::from_str(self.json()?).ok()?;
        values.get(key).map(|value| value.get())
    }

    /// All of them as one type of the game's own, or `None` if there are none.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        self.json().map(parse).transpose()
    }

    /// Their JSON, on one line. It is usually an object, but glTF allows any value.
    pub fn json(&self) -> Option<&str> {
        self.0.as_deref()
    }
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| {
        let cause =
            format!("the extras hold {json:.80}, which does not fit: {:.200}", error.to_string());
        Error::new(ErrorKind::InvalidData, cause, "change the property, or read it as another type")
    })
}
