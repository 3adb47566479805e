//! A Lockjoint `World` under the `ggrs` crate, with none of `lockjoint-netcode`. A `Snapshot` is the saved state and
//! `World::hash` is the checksum. Two players roll balls into a hinged gate, and tow a crate on ropes that they tie and
//! untie. The sync test rolls back seven frames on every frame. A `P2PSession` makes the same three requests.
//!
//! Run it with `cargo run` in this package's folder.

use std::error::Error;

use ggrs::{GgrsRequest, PredictRepeatLast, SessionBuilder};
use lockjoint_sim::{Fx, Joint, Object, ObjectId, Rng, Shape, Snapshot, Vec3, World, fx, vec3};

const PLAYERS: usize = 2;
const FRAMES: u64 = 600;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;
/// A push along X and Z, and whether to hold the rope.
type Input = (i8, i8, bool);

struct Config;

impl ggrs::Config for Config {
    type Input = Input;
    type InputPredictor = PredictRepeatLast;
    /// A game with state of its own saves a pair of that and the snapshot.
    type State = Snapshot;
    type Address = std::net::SocketAddr;
}

struct Yard {
    world: World,
    balls: [ObjectId; PLAYERS],
    load: ObjectId,
}

impl Yard {
    fn new() -> Outcome<Self> {
        let mut world = World::new();
        world.spawn(Object::new(Shape::cuboid(vec3!(200, 1, 200))).at(vec3!(0, -0.5, 0)))?;
        let gate = Object::new(Shape::cuboid(vec3!(4, 1, 0.1))).at(vec3!(0, 0.6, -1)).mass(fx!(10));
        world.spawn(gate.joint(Joint::hinge().anchor(vec3!(-2, 0, 0)).limits(fx!(-90), fx!(90))))?;
        let load = world
            .spawn(Object::new(Shape::cuboid(Vec3::splat(fx!(0.6)))).at(vec3!(0, 0.3, 1)).mass(fx!(4)).dynamic())?;
        let ball = |at| Object::new(Shape::sphere(fx!(0.4))).at(at).mass(fx!(10)).dynamic();
        let balls = [world.spawn(ball(vec3!(-1, 0.4, 0)))?, world.spawn(ball(vec3!(1, 0.4, 0)))?];
        Ok(Self { world, balls, load })
    }

    fn serve(&mut self, request: GgrsRequest<Config>) -> Outcome {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                cell.save(frame, Some(self.world.save()), Some(self.world.hash().into()));
            }
            GgrsRequest::LoadGameState { cell, .. } => self.world.restore(&cell.load().ok_or("nothing was saved")?),
            GgrsRequest::AdvanceFrame { inputs } => self.advance(inputs.iter().map(|&(input, _)| input))?,
        }
        Ok(())
    }

    fn advance(&mut self, inputs: impl Iterator<Item = Input>) -> Outcome {
        for (ball, (x, z, hold)) in self.balls.into_iter().zip(inputs) {
            self.world.apply_force(ball, Vec3::new(Fx::from_int(x.into()), Fx::ZERO, Fx::from_int(z.into())))?;
            match (hold, self.world.joint(ball)) {
                (true, None) => {
                    self.world.set_joint(ball, Joint::rope().to(self.load).to_anchor(Vec3::ZERO).length(fx!(2)))?
                }
                (false, Some(_)) => self.world.clear_joint(ball)?,
                _ => {}
            }
        }
        self.world.step();
        Ok(())
    }
}

/// Changes three times a second.
fn bot(player: usize, frame: u64) -> Input {
    let mut rng = Rng::new(frame / 20 * PLAYERS as u64 + player as u64);
    (rng.below(121) as i8 - 60, rng.below(121) as i8 - 70, rng.below(2) == 0)
}

/// Runs the sync test, and gives the last hash.
fn sync_test(mut serve: impl FnMut(&mut Yard, GgrsRequest<Config>) -> Outcome) -> Outcome<u64> {
    let mut yard = Yard::new()?;
    let builder = SessionBuilder::<Config>::new().with_num_players(PLAYERS)?;
    let mut session = builder.with_check_distance(7).start_synctest_session()?;
    for frame in 0..FRAMES {
        for player in 0..PLAYERS {
            session.add_local_input(player, bot(player, frame))?;
        }
        for request in session.advance_frame()? {
            serve(&mut yard, request)?;
        }
    }
    Ok(yard.world.hash())
}

fn main() -> Outcome {
    let hash = sync_test(Yard::serve)?;
    println!("ggrs found no mismatch in {FRAMES} frames. The last hash is {hash:016x}.");
    Ok(())
}

#[test]
fn the_sync_test_passes_and_ends_where_a_run_without_rollback_does() {
    let mut straight = Yard::new().unwrap();
    for frame in 0..FRAMES {
        straight.advance((0..PLAYERS).map(|player| bot(player, frame))).unwrap();
    }
    let towed = straight.world.object(straight.load).unwrap().position() - vec3!(0, 0.3, 1);
    assert!(towed.length() > fx!(1), "the ropes were never pulled");
    assert_eq!(sync_test(Yard::serve).unwrap(), straight.world.hash());
}

#[test]
fn the_sync_test_notices_one_bit_that_a_rollback_does_not_repeat() {
    let mut requests = 0;
    let outcome = sync_test(|yard, request| {
        requests += 1;
        if requests == 1000 {
            let velocity = yard.world.object(yard.load).unwrap().velocity() + Vec3::splat(Fx::from_bits(1));
            yard.world.set(yard.load, lockjoint_sim::Property::Velocity(velocity))?;
        }
        yard.serve(request)
    });
    assert!(matches!(outcome.unwrap_err().downcast_ref(), Some(ggrs::GgrsError::MismatchedChecksum { .. })));
}
