//! Finds and loads the map of a match.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use qvmkit_text::{Plain, Suggestion};
use qvmkit_world::arena::{self, Addition};
use qvmkit_world::{Map, MapError, Vec3};

use crate::files::{File, FileError, FileSystem, Name, Origin};

/// A map, with the name that modules know it by. Cloning it is cheap.
#[derive(Clone)]
pub struct Level(Arc<Loaded>);

struct Loaded {
    name: String,
    map: Map,
    /// The map's file, if modules could not find it in the game folders.
    file: Option<Cow<'static, [u8]>>,
    /// What has been added, if it is the arena.
    additions: Option<Vec<Addition>>,
}

/// Why a map cannot be played. The message names it, and the cause.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct LevelError(#[from] Problem);

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error("there is no map `{name}`{hint}")]
    Missing { name: String, hint: String },
    #[error("{0} is not a map: give it as game data, and name a map that is in it")]
    Archive(String),
    #[error("{origin}: {cause}")]
    Corrupt { origin: Origin, cause: MapError },
    #[error(transparent)]
    File(#[from] FileError),
}

impl fmt::Debug for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Level").field(&self.name()).finish()
    }
}

impl Level {
    /// The built-in arena, which needs no game data.
    pub fn arena() -> Self {
        static ARENA: LazyLock<Level> = LazyLock::new(|| {
            Level::built(arena::NAME, &[], arena::bsp().into()).expect("the arena is a valid map")
        });
        ARENA.clone()
    }

    /// The arena with more in it.
    pub fn arena_with(additions: &[Addition]) -> Result<Self, MapError> {
        Self::built(arena::NAME, additions, arena::bsp_with(additions).into())
    }

    /// The arena in place of a map that is not to be had. It has every model that one can name.
    pub fn standing_in_for(name: &str) -> Self {
        const MOST_MODELS: usize = 256;
        let (class, keys) = ("func_static".to_owned(), Vec::new());
        let speck = Addition::Entity { class, origin: Vec3::ZERO, size: Some(Vec3::ONE), keys };
        let specks = vec![speck; MOST_MODELS - Self::arena().map().model_count()];
        Self::built(name, &specks, arena::bsp_with(&specks).into()).expect("it has room for them")
    }

    fn built(
        name: &str,
        additions: &[Addition],
        file: Cow<'static, [u8]>,
    ) -> Result<Self, MapError> {
        let (name, map, additions) = (name.to_owned(), Map::parse(&file)?, additions.to_vec());
        Ok(Self(Arc::new(Loaded { name, map, file: Some(file), additions: Some(additions) })))
    }

    /// If it is the arena, with or without more in it: a file of it that a real client can draw.
    pub fn visible_arena(&self) -> Option<Vec<u8>> {
        self.0.additions.as_deref().map(arena::visible_bsp_with)
    }

    /// Whether it is [`Self::arena`].
    pub fn is_arena(&self) -> bool {
        Arc::ptr_eq(&self.0, &Self::arena().0)
    }

    /// Loads a map by its name, with or without `maps/` and `.bsp`.
    ///
    /// If `files` has no such map, the name may be `arena` or the path of a `.bsp` file.
    pub fn load(files: &FileSystem, name: &str) -> Result<Self, LevelError> {
        Ok(Self::find(files, name.trim())?)
    }

    fn find(files: &FileSystem, typed: &str) -> Result<Self, Problem> {
        let normal = Name::new(typed);
        let name = normal.as_ref().map_or(typed, Name::as_str);
        let name = name.strip_prefix("maps/").unwrap_or(name);
        let name = name.strip_suffix(".bsp").unwrap_or(name);
        if let Some(file) = files.read(&format!("maps/{name}.bsp"))? {
            let (name, map) = (name.to_owned(), parse(&file)?);
            return Ok(Self(Arc::new(Loaded { name, map, file: None, additions: None })));
        }
        let path = Path::new(typed);
        let is = |kind: &str| path.extension().is_some_and(|end| end.eq_ignore_ascii_case(kind));
        if is("bsp") && path.is_file() {
            Self::open(path)
        } else if is("pk3") {
            Err(Problem::Archive(typed.to_owned()))
        } else if name == arena::NAME {
            Ok(Self::arena())
        } else {
            Err(Problem::Missing { name: typed.to_owned(), hint: hint(files, name) })
        }
    }

    fn open(path: &Path) -> Result<Self, Problem> {
        let file = File::open(path)?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let (map, file) = (parse(&file)?, Some(file.bytes.into()));
        Ok(Self(Arc::new(Loaded { name, map, file, additions: None })))
    }

    /// The value of the cvar `mapname`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The map's geometry and entities.
    pub fn map(&self) -> &Map {
        &self.0.map
    }

    /// The map's file, if `name` is its name and it lies in no game folder.
    pub(crate) fn own_file(&self, name: &Name) -> Option<&[u8]> {
        let asked = name.as_str().strip_prefix("maps/")?.strip_suffix(".bsp")?;
        self.0.file.as_deref().filter(|_| asked == self.name())
    }
}

fn parse(file: &File) -> Result<Map, Problem> {
    Map::parse(&file.bytes).map_err(|cause| Problem::Corrupt { origin: file.origin.clone(), cause })
}

/// The end of the message about a map that is not there.
fn hint(files: &FileSystem, name: &str) -> String {
    const EXAMPLES: usize = 3;
    let maps = files.maps();
    let known = maps.iter().map(String::as_str).chain([arena::NAME]);
    let name = name.rsplit(['/', '\\']).next().unwrap_or(name);
    if maps.iter().any(|map| map == name) {
        return format!("; did you mean `{}`?", Plain(name));
    }
    let nearest = Suggestion::nearest(name, known);
    match nearest.to_string() {
        _ if maps.is_empty() => format!(": no game folder with maps in it was given{nearest}"),
        none if none.is_empty() => {
            let examples = maps[..maps.len().min(EXAMPLES)].join(", ");
            format!("; the game folders have {}, such as {}", maps.len(), Plain(&examples))
        }
        suggestion => suggestion,
    }
}
