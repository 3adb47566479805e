//! `LockjointWorld`: who holds the world, and for how long. Its methods for scripts are in the modules.

mod edits;
mod joints;
mod objects;
mod queries;
mod reading;
mod records;

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use godot::classes::FileAccess;
use godot::prelude::*;
use lockjoint_sim::scene::Scene;
use lockjoint_sim::table::Typed;
use lockjoint_sim::{Drawing, Edit, LineKind, ObjectRef, Snapshot, World};

pub use self::records::LockjointTouch;
use crate::guard::{self, Answer};
use crate::{convert, table};

/// The objects and their physics. An object is known by its id, an int above 0.
///
/// The one that `_setup` or `_tick` is given can be edited until that call returns. A session's is only to read. A new one is
/// yours, to edit and `step`.
#[derive(GodotClass)]
#[class(init)]
pub struct LockjointWorld {
    #[init(val = Held::Editable(Box::default()))]
    held: Held,
}

enum Held {
    /// A script's own, or a level that no session has taken yet.
    Editable(Box<World>),
    /// A session's, for one tick.
    Lent(Box<World>),
    View(Arc<Snapshot>, Viewer),
    Expired,
}

/// A world that is restored to a snapshot only when a script reads that one. So a view costs nothing until it is used, and
/// borrows nothing from a session that may be half way through a frame.
#[derive(Clone, Default)]
pub struct Viewer(Arc<Mutex<(World, Option<Arc<Snapshot>>)>>);

impl Viewer {
    pub fn view(&self, snapshot: Snapshot) -> Gd<LockjointWorld> {
        Gd::from_object(LockjointWorld { held: Held::View(Arc::new(snapshot), self.clone()) })
    }
}

impl LockjointWorld {
    pub fn lend(world: Box<World>) -> Gd<Self> {
        Gd::from_object(Self { held: Held::Lent(world) })
    }

    /// Any handle that a script has kept is of no use after this.
    pub fn reclaim(&mut self) -> Option<Box<World>> {
        match std::mem::replace(&mut self.held, Held::Expired) {
            Held::Editable(world) | Held::Lent(world) => Some(world),
            Held::View(..) | Held::Expired => None,
        }
    }

    fn read<T>(&self, read: impl FnOnce(&World) -> Answer<T>) -> Answer<T> {
        match &self.held {
            Held::Editable(world) | Held::Lent(world) => read(world),
            Held::View(snapshot, viewer) => {
                let (world, shown) = &mut *viewer.0.lock().unwrap_or_else(PoisonError::into_inner);
                if !shown.replace(snapshot.clone()).is_some_and(|shown| Arc::ptr_eq(&shown, snapshot)) {
                    world.restore(snapshot);
                }
                read(world)
            }
            Held::Expired => Err(guard::expired("world")),
        }
    }

    fn object<T>(&self, id: i64, read: impl FnOnce(ObjectRef<'_>) -> T) -> Answer<T> {
        let missing = || format!("there is no object {id}").into();
        match &self.held {
            Held::View(snapshot, _) => snapshot.object(convert::id(id)).map(read).ok_or_else(missing),
            _ => self.read(|world| world.object(convert::id(id)).map(read).ok_or_else(missing)),
        }
    }

    fn editable(&mut self) -> Answer<&mut World> {
        match &mut self.held {
            Held::Editable(world) | Held::Lent(world) => Ok(world),
            Held::View(..) => Err("this world is only to read; send a command, and make the change in `_tick`".into()),
            Held::Expired => Err(guard::expired("world")),
        }
    }

    fn apply(&mut self, edit: Edit) -> Answer<()> {
        self.editable()?.apply(&edit)?;
        Ok(())
    }
}

fn fetch(path: &str) -> std::io::Result<Vec<u8>> {
    let bytes = FileAccess::file_exists(path).then(|| FileAccess::get_file_as_bytes(path).to_vec());
    bytes.ok_or_else(|| std::io::Error::other("there is no such file"))
}

#[godot_api]
impl LockjointWorld {
    /// The world in a Lockjoint scene file, or null. Its events and scripts are not run.
    #[func]
    fn from_scene_file(path: GString) -> Answer<Option<Gd<Self>>> {
        let path = path.to_string();
        let bytes = fetch(&path).map_err(|why| format!("{path}: {why}"))?;
        let folder = path.strip_suffix(Path::new(&path).file_name().and_then(|it| it.to_str()).unwrap_or_default());
        let scene = Scene::read(&path, bytes, |name| fetch(&format!("{}{name}", folder.unwrap_or_default())));
        let scene = scene.map_err(|fault| fault.render())?;
        scene.warnings().iter().for_each(|warning| godot_warn!("{}", warning.render()));
        Ok(Some(Gd::from_object(Self { held: Held::Editable(Box::new(scene.world())) })))
    }

    /// Plays ticks of a world of your own. A session steps its world by itself, after each `_tick`.
    #[func]
    fn step(&mut self, #[opt(default = 1)] ticks: i64) -> Answer<()> {
        if matches!(self.held, Held::Lent(_)) {
            return Err("the session steps its world by itself, after each `_tick`".into());
        }
        let world = self.editable()?;
        (0..ticks).for_each(|_| world.step());
        Ok(())
    }

    /// How many ticks it has played.
    #[func]
    fn tick(&self) -> Answer<i64> {
        self.read(|world| Ok(world.tick().cast_signed()))
    }

    /// Its hash, in 16 hex digits.
    #[func]
    fn hash(&self) -> Answer<GString> {
        self.read(|world| Ok(GString::from(&format!("{:016x}", world.hash()))))
    }

    /// Its `tick_rate`, `gravity` and `sleep`.
    #[func]
    fn settings(&self) -> Answer<VarDictionary> {
        self.read(|world| Ok(table::write(&world.settings().to_datum()).to()))
    }

    /// Changes those that a Dictionary names.
    #[func]
    fn set_settings(&mut self, changes: Variant) -> Answer<()> {
        let settings = table::amended(&self.editable()?.settings(), &changes)?;
        self.apply(Edit::Settings(settings))
    }

    /// A picture of its shapes, joints and contacts, as pairs of points for a mesh of lines.
    #[func]
    fn lines(&self, #[opt(default = false)] only_joints: bool) -> Answer<PackedVector3Array> {
        let drawing =
            if only_joints { Drawing::new().only(&[LineKind::Joint, LineKind::Limit]) } else { Drawing::new() };
        let mut points = Vec::new();
        self.read(|world| {
            world.draw(drawing, |line| points.extend([line.from, line.to].map(convert::drawn_vector)));
            Ok(points.into())
        })
    }
}
