//! The scene's scripts, or, in a build without Lua, a warning that they are not run.

pub use self::build::Scripting;

#[cfg(feature = "lua")]
mod build {
    use std::time::Duration;

    use lockjoint_netcode::{Game, Host};
    use lockjoint_script::{MessageKind, Scripts};
    use lockjoint_sim::scene::Scene;
    use lockjoint_sim::{Edit, World};

    use crate::console::{Progress, complain, printable, warn};
    use crate::failure::{Failure, Result};

    pub struct Scripting(Scripts);

    impl Scripting {
        pub fn new(_: &Scene) -> Self {
            Self(Scripts::new())
        }

        /// The scripts' edits to this state. A script that fails ends the command.
        pub fn edits(&mut self, world: &World, progress: &Progress) -> Result<Vec<Edit>> {
            let outcome = self.0.run(world);
            for message in outcome.messages {
                if message.kind == MessageKind::Failed {
                    return Err(Failure::new(message));
                }
                progress.suspend(|| complain(&printable(message)));
            }
            Ok(outcome.edits)
        }

        /// Runs a host's frame. A script that fails is stopped, and play goes on.
        pub fn handle_time<G: Game>(&mut self, host: &mut Host<G>, now: Duration) {
            for message in self.0.handle_time(host, now) {
                match message.kind {
                    MessageKind::Failed => warn(format_args!("{message}; the host plays on without it")),
                    _ => complain(&printable(message)),
                }
            }
        }
    }
}

#[cfg(not(feature = "lua"))]
mod build {
    use std::time::Duration;

    use lockjoint_netcode::{Game, Host};
    use lockjoint_sim::scene::Scene;
    use lockjoint_sim::{Edit, Property, World};

    use crate::console::{Progress, warn};
    use crate::failure::Result;

    pub struct Scripting;

    fn adds_script(edit: &Edit) -> bool {
        match edit {
            Edit::Set(_, Property::Script(source)) => source.is_some(),
            Edit::Insert(objects) => objects.iter().any(|(_, object)| object.script.is_some()),
            Edit::Batch(edits) => edits.iter().any(adds_script),
            _ => false,
        }
    }

    impl Scripting {
        pub fn new(scene: &Scene) -> Self {
            if scene.world().objects().any(|object| object.script().is_some())
                || scene.events().iter().any(|event| adds_script(event.edit()))
            {
                warn("the scene has scripts, but this build lacks the feature `lua` and does not run them");
            }
            Self
        }

        pub fn edits(&mut self, _: &World, _: &Progress) -> Result<Vec<Edit>> {
            Ok(Vec::new())
        }

        pub fn handle_time<G: Game>(&mut self, host: &mut Host<G>, now: Duration) {
            host.handle_time(now);
        }
    }
}
