//! The machines of `fixtures/machines` do what mechanics says that they should.

use std::path::Path;

use glam::DVec3;
use lockjoint_sim::scene::Scene;
use lockjoint_sim::{ObjectId, World};

use crate::meter::*;
use crate::rig::*;
use crate::support::*;

/// A scene in play, with its energy and its widest gap at every tick so far.
struct Machine {
    scene: Scene,
    world: World,
    meter: Meter,
    energies: Vec<f64>,
    gap: f64,
}

impl Machine {
    fn load(name: &str) -> Self {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../fixtures/machines/{name}.json"));
        let scene = Scene::load(path).unwrap_or_else(|error| panic!("{error}"));
        let world = scene.world();
        let meter = Meter::new(&world);
        Self { energies: vec![meter.energy(&world)], gap: meter.gap(&world), scene, world, meter }
    }

    fn step(&mut self) -> &Self {
        for event in self.scene.events_at(self.world.tick()) {
            self.world.apply(event.edit()).unwrap();
        }
        self.energies.push(self.meter.energy(self.world.run(1)));
        self.gap = self.gap.max(self.meter.gap(&self.world));
        self
    }

    /// A measure after each step, up to `tick`.
    fn until<T>(&mut self, tick: u64, measure: impl Fn(&Self) -> T) -> Vec<T> {
        (self.world.tick()..tick).map(|_| measure(self.step())).collect()
    }

    fn go_to(&mut self, tick: u64) -> &mut Self {
        self.until(tick, |_| ());
        self
    }

    fn mean_until(&mut self, tick: u64, measure: impl Fn(&Self) -> f64) -> f64 {
        let values = self.until(tick, measure);
        values.iter().sum::<f64>() / values.len() as f64
    }

    fn id(&self, name: &str) -> ObjectId {
        self.world.named(name).next().unwrap_or_else(|| panic!("nothing is named {name}")).id()
    }

    fn part(&self, name: &str) -> Body {
        self.world.body(self.id(name))
    }

    /// The force of one of a part's named joints on it.
    fn pull(&self, part: &str, joint: &str) -> DVec3 {
        real(self.world.joint_reading((self.id(part), joint)).unwrap().force())
    }
}

#[test]
fn every_machine_starts_closed_and_with_nothing_overlapping() {
    for name in ["digger", "catapult", "suspension-bridge", "pinball"] {
        let machine = Machine::load(name);
        assert!(machine.scene.warnings().is_empty(), "{}", machine.scene.warnings()[0]);
        assert_no_overlap(&machine.world);
        at_most(machine.gap, 2e-5, &format!("widest gap in the {name}"));
    }
}

#[test]
fn a_digger_travels_eight_links_for_a_turn_of_its_sprockets() {
    let mut digger = Machine::load("digger");
    let start = digger.go_to(30).part("cab").position;
    let travel = digger.go_to(300).part("cab").position - start;
    near(digger.part("left front").joint(), 360, 3, "turn of a sprocket");
    // A quarter of a link allows for play in the track, and for skids of 2 cm as it starts and stops.
    near_vector(travel, [8.0 * 0.3, 0.0, 0.0], 0.075, "travel");
    for (side, z) in [("left", -0.8), ("right", 0.8)] {
        (0..22).for_each(|i| near(digger.part(&format!("{side} {i}")).position.z, z, 0.05, "line of a link"));
    }
    at_most(digger.gap, 0.002, "widest gap");
}

#[test]
fn a_diggers_boom_raises_a_stone_and_carries_its_moment() {
    let mut digger = Machine::load("digger");
    let start = digger.go_to(300).part("stone").position.y;
    near(digger.go_to(480).part("stone").position.y - start, 2.0 * 40_f64.to_radians().sin(), 0.02, "rise");
    let pivot = digger.part("boom").point(-1.0, 0.0, 0.0).x;
    let loads = [("boom", 100.0), ("bucket", 50.0), ("stone", 200.0)];
    let moment: f64 = loads.map(|(name, mass)| mass * G * (digger.part(name).position.x - pivot)).iter().sum();
    let torque = digger.mean_until(540, |it| it.world.joint_reading(it.id("boom")).unwrap().torque().z.to_f64());
    near(torque, moment, moment / 50.0, "torque on the boom");
    at_most(digger.gap, 0.002, "widest gap");
}

/// The catapult's turning parts: mass, place from the pivot, and the square of the radius of gyration.
const THROWING: [(f64, [f64; 2], f64); 4] = [
    (20.0, [-0.9, 0.0], (3.2 * 3.2 + 0.1 * 0.1) / 12.0),
    (400.0, [0.6, 0.0], 0.5 * 0.5 / 6.0),
    (1.0, [-2.4255, 0.125], (0.05 * 0.05 + 0.15 * 0.15) / 12.0),
    // The shot has no friction, so it does not turn with the arm.
    (4.0, [-2.3, 0.15], 0.0),
];

#[test]
fn a_catapults_latch_holds_the_arm_by_the_law_of_the_lever() {
    let mut catapult = Machine::load("catapult");
    let moment: f64 = THROWING.map(|(mass, [x, _], _)| mass * G * x).iter().sum();
    // The bolt is 6 cm wide and 1.8 m from the pivot, and its own 2 kg helps it.
    let held =
        catapult.go_to(15).mean_until(30, |it| -it.world.joint_reading(it.id("latch")).unwrap().force().y.to_f64());
    near(held, moment / 1.8 - 2.0 * G, 35, "newtons that hold the bolt down");
    near(catapult.go_to(60).part("arm").joint(), 0, 0.1, "angle of the latched arm");
}

#[test]
fn a_catapult_throws_at_the_speed_that_its_counterweights_fall_gives() {
    let (sin, cos) = 45_f64.to_radians().sin_cos();
    let fall: f64 = THROWING.map(|(mass, [x, y], _)| mass * G * (x * sin + y * (1.0 - cos))).iter().sum();
    let inertia: f64 = THROWING.map(|(mass, [x, y], own)| mass * (x * x + y * y + own)).iter().sum();
    let want = (2.0 * fall / inertia).sqrt() * 2.3_f64.hypot(0.15);

    let mut catapult = Machine::load("catapult");
    let path = catapult.until(240, |it| (it.part("arm").joint(), it.part("shot")));
    let (_, shot) = path.iter().find(|(angle, _)| *angle > 44.5).expect("the arm never reached the crossbar");
    near(shot.velocity.length(), want, want / 40.0, "speed of the shot");
    near(most(path.iter().map(|(angle, _)| *angle)), 45, 0.3, "furthest angle");
    near(path[239].0, 45, 0.2, "angle of the arm, at rest on the crossbar");
    at_most(greatest_rise(&catapult.energies), fall / 100.0, "joules gained");
    at_most(catapult.gap, 0.001, "widest gap");
}

/// Newtons in the pair of hangers at one of the deck's eleven inner hinges.
fn hangers(bridge: &Machine, hinge: u32) -> f64 {
    ["left", "right"].map(|side| -bridge.pull(&format!("{side} {hinge}"), "hanger").y).iter().sum()
}

#[test]
fn an_empty_suspension_bridge_hangs_as_a_parabola_with_a_section_on_each_pair_of_hangers() {
    let mut bridge = Machine::load("suspension-bridge");
    bridge.go_to(25);
    (1..12).for_each(|hinge| near(hangers(&bridge, hinge), 1500.0 * G, 15.0 * G, &format!("hangers {hinge}")));
    // A cable's level pull is w L² / 8 d. Each has half a section and a clamp of 20 kg to every 2 m.
    let pull = (750.0 + 20.0) * G / 2.0 * 24.0 * 24.0 / (8.0 * 4.0);
    near(-bridge.pull("left 1", "cable").x, pull, pull / 100.0, "level pull of a cable");
    near(bridge.go_to(60).part("deck 6").position.y, -0.1, 0.005, "height of the middle");
}

#[test]
fn a_suspension_bridges_hangers_take_a_lorrys_weight_as_it_crosses() {
    let mut bridge = Machine::load("suspension-bridge");
    near(bridge.go_to(480).part("lorry").position.x, 12, 0.5, "where the lorry stands");
    let carried = bridge.mean_until(660, |it| (1..12).map(|hinge| hangers(it, hinge)).sum());
    near(carried / G - 11.0 * 1500.0, 4000, 200, "kilograms that the hangers carry besides the deck");
    at_most(greatest_rise(&bridge.energies[480..660]), 4000.0 * G * 0.005, "joules gained while it stands");
    let lorry = bridge.go_to(1080).part("lorry").position;
    near(lorry.x, 28.5, 1, "where the lorry ends");
    near(lorry.y, 1.1, 0.01, "its height on the far bank");
    at_most(bridge.gap, 0.002, "widest gap");
}

#[test]
fn a_pinball_plunger_gives_the_ball_its_share_of_the_springs_energy() {
    // Ball and plunger climb the slope together for 8 cm. Friction on the ball takes up to 2% of the energy.
    let (mass, slope) = (0.1 + 0.08, G * 6.5_f64.to_radians().sin());
    let want = (120.0 * 0.08 * 0.08 / mass - 2.0 * slope * 0.08).sqrt();
    let mut table = Machine::load("pinball");
    let path = table.until(120, |it| it.part("ball"));
    let share = top_speed(&path[..12]) / want;
    assert!((0.88..=1.01).contains(&share), "the ball left at {share} of {want} m/s");
    at_most(0.35, highest(&path, |ball| -ball.position.z), "the least that takes the ball out of its lane");
    near(table.part("plunger").joint(), 0.08, 0.002, "the plunger, at rest");
}

#[test]
fn a_pinball_flipper_throws_a_ball_up_the_table_and_stops_at_its_limit() {
    // A smooth ball 4 cm along a flipper is given at least that point's speed. It cannot gain more than it would by
    // sliding off the tip, where it goes outward almost as fast as it goes round.
    let spin = 1200_f64.to_radians();
    let mut table = Machine::load("pinball");
    let path = table.until(30, |it| (it.part("second ball"), it.part("left flipper").joint()));
    let (shot, speeds) = (path[7].0.velocity, spin * 0.04..spin * (0.08 + 0.0135) * 2_f64.sqrt());
    assert!(speeds.contains(&shot.length()) && shot.z < 0.0, "the ball left at {shot}, and not within {speeds:?}");
    near(most(path.iter().map(|(_, angle)| *angle)), 55, 0.25, "furthest angle");
}

#[test]
fn pinballs_stay_on_the_table_and_gain_no_energy_between_flips() {
    let mut table = Machine::load("pinball");
    for ball in table.until(600, |it| ["ball", "second ball"].map(|name| it.part(name).position)).concat() {
        let inside = ball.x.abs() < 0.2485 && (-0.5385..0.5885).contains(&ball.z) && (0.0125..0.028).contains(&ball.y);
        assert!(inside, "a ball is at {ball}");
    }
    // The plunger's spring held 0.384 J.
    for idle in [45..240, 285..600] {
        at_most(greatest_rise(&table.energies[idle]), 0.00384, "joules gained");
    }
    at_most(table.gap, 0.0005, "widest gap");
}
