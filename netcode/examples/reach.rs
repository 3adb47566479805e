//! A jointed arm reaches for a ball that three players push about, over a bad link. Every client ends with the same
//! bits, because inverse kinematics is part of the game's tick and is rolled back with it.
//!
//! `cargo run --example reach`

use std::error::Error;
use std::io::{Write, stdout};
use std::time::Duration;

use lockjoint_netcode::simulated::{Conditions, Plan, Report, Session};
use lockjoint_netcode::{Game, Tick, View};
use lockjoint_sim::ik::Chain;
use lockjoint_sim::{Fx, Joint, Object, ObjectId, Rng, Shape, Vec3, World, fx, vec3};
use serde::{Deserialize, Serialize};

const PLAYERS: u8 = 3;
const TICKS: u64 = 600;
/// The ends of a bone, in its own frame.
const NEAR_END: Vec3 = vec3!(0, 0, -0.3);
const FAR_END: Vec3 = vec3!(0, 0, 0.3);

/// Where the ball and the hand are.
type BallAndHand = (Vec3, Vec3);

#[derive(Clone, Serialize, Deserialize)]
struct Reach {
    /// The upper arm and the forearm.
    arm: [ObjectId; 2],
    ball: ObjectId,
}

impl Reach {
    /// An arm on a ball and a hinge, and a ball that hangs in front of it.
    fn build(world: &mut World) -> Result<Self, lockjoint_sim::Error> {
        let bone = |at| Object::new(Shape::cuboid(vec3!(0.08, 0.08, 0.6))).at(at).mass(fx!(2));
        let upper = world.spawn(bone(vec3!(0, 1.5, 0.3)))?;
        let lower = world.spawn(bone(vec3!(0, 1.5, 0.9)))?;
        world.set_joint(upper, Joint::ball().anchor(NEAR_END).axis(Vec3::Z).swing(fx!(120)))?;
        world.set_joint(lower, Joint::hinge().to(upper).anchor(NEAR_END).axis(Vec3::X).limits(fx!(-160), fx!(0)))?;

        let ball = Object::new(Shape::sphere(fx!(0.05))).at(vec3!(0, 1.4, 0.75)).mass(fx!(1)).collide(false);
        let ball = world.spawn(ball.linear_damping(fx!(0.5)))?;
        world.set_joint(ball, Joint::rope().to_anchor(vec3!(0, 2.4, 0.75)))?;
        Ok(Self { arm: [upper, lower], ball })
    }

    fn aim(&self, world: &mut World) -> Result<(), lockjoint_sim::Error> {
        let Some(ball) = world.object(self.ball) else { return Ok(()) };
        // A motor trails a moving target by a tenth of a second, so aim that far ahead.
        let target = ball.position() + ball.velocity() * fx!(0.1);
        let mut chain = Chain::from_joints(world, self.arm, FAR_END)?;
        chain.follow(&chain.limb()?.ease(fx!(0.05)).solve(chain.root(), target, -Vec3::Y));
        self.arm.into_iter().zip(chain.motors()).try_for_each(|(joint, motor)| world.set_motor(joint, Some(motor)))
    }

    fn ball_and_hand(&self, world: &World) -> Option<BallAndHand> {
        Some((world.object(self.ball)?.position(), world.object(self.arm[1])?.pose().transform(FAR_END)))
    }
}

impl Game for Reach {
    const ID: &'static str = "reach";
    /// A push along X and Z, in half newtons.
    type Input = [i8; 2];
    type Command = ();
    type Config = ();
    type Event = ();

    fn tick(&mut self, world: &mut World, tick: &mut Tick<'_, Self>) {
        for player in tick.inputs() {
            let [x, z] = player.input.map(|push| Fx::HALF * i32::from(push));
            world.apply_force(self.ball, Vec3::new(x, Fx::ZERO, z)).ok();
        }
        self.aim(world).ok();
    }
}

/// Changes its push twice a second.
fn bot(view: &View<'_, Reach>) -> [i8; 2] {
    let mut rng = Rng::new(view.tick / 30 * u64::from(PLAYERS) + u64::from(view.player.index()));
    [(); 2].map(|()| rng.below(3) as i8 - 1)
}

/// Plays the session, and gives its report and the host's ball and hand in each tick.
fn play(out: &mut impl Write) -> Result<(Report, Vec<BallAndHand>), Box<dyn Error>> {
    let mut world = World::new();
    let game = Reach::build(&mut world)?;
    let link = Conditions::new().round_trip(Duration::from_millis(150)).loss_percent(10.0);
    let mut session = Session::new(world, game.clone(), (), Plan::new(PLAYERS, TICKS).link(link))?;

    writeln!(out, "tick  ball x  ball z  hand to ball")?;
    let mut path = Vec::new();
    while session.advance(bot) {
        let world = session.host().world();
        if world.tick() > path.len() as u64 {
            let (ball, hand) = game.ball_and_hand(world).ok_or("the ball or the arm has gone")?;
            path.push((ball, hand));
            if world.tick().is_multiple_of(60) {
                let [x, z, gap] = [ball.x, ball.z, (hand - ball).length() * 1000].map(Fx::to_f64);
                writeln!(out, "{:4}  {x:6.2}  {z:6.2}  {gap:9.1} mm", world.tick())?;
            }
        }
    }

    let report = session.finish()?;
    writeln!(out, "\nhost      {:016x}", report.hash)?;
    for client in &report.clients {
        let (player, rollbacks) = (client.player.index(), client.statistics.rollbacks);
        writeln!(out, "player {player}  {:016x}  after {rollbacks} rollbacks", client.hash)?;
    }
    Ok((report, path))
}

fn main() -> Result<(), Box<dyn Error>> {
    let (report, _) = play(&mut stdout())?;
    if !report.desyncs.is_empty() || report.clients.iter().any(|client| client.hash != report.hash) {
        return Err("the machines disagree".into());
    }
    Ok(writeln!(stdout(), "Every client has the host's arm, bit for bit.")?)
}

#[test]
fn the_hand_stays_on_the_moving_ball_and_every_client_agrees() {
    let (report, path) = play(&mut Vec::new()).unwrap();
    assert_eq!((report.tick, report.desyncs.len()), (TICKS, 0));
    assert!(report.clients.iter().all(|client| client.hash == report.hash && client.statistics.rollbacks > 0));
    let travelled: Fx = path.windows(2).map(|pair| (pair[1].0 - pair[0].0).length()).sum();
    assert!(travelled > fx!(2), "the ball went only {travelled} m");
    let worst = path[60..].iter().map(|&(ball, hand)| (hand - ball).length()).max().unwrap();
    assert!(worst < fx!(0.02), "the hand was {worst} m from the ball");
}
