//! What the frozen files hold: every shape, property, joint, motor, edit and item of the log that format 1 has.

use lockjoint_rules::log::{Command, Entry, Item, Slot};
use lockjoint_rules::{CommandId, PlayerId};
use lockjoint_sim::{
    BodyKind, Edit, Joint, JointId, Motor, Object, ObjectId, Pose, Property, Quat, Settings, Shape, Spawner, Value,
    Vec3, fx, vec3,
};

pub const FIRST_TICK: u64 = 590;
pub const REPAIR_TICK: u64 = 606;
pub const GAP: [u64; 2] = [610, 620];
pub const LAST_TICK: u64 = 622;

/// The ticks that were recorded.
pub fn ticks() -> impl Iterator<Item = u64> {
    (FIRST_TICK..GAP[0]).chain(GAP[1]..LAST_TICK)
}

pub fn settings() -> Settings {
    let mut settings = Settings::default();
    (settings.tick_rate, settings.gravity) = (20, vec3!(0, -8, 0));
    settings
}

fn hull(top: i32) -> Shape {
    Shape::hull(&[vec3!(-1, 0, -1), vec3!(1, 0, -1), vec3!(0, 0, 1), Vec3::Y * top]).unwrap()
}

fn ball() -> Object {
    Object::new(Shape::sphere(fx!(0.5))).dynamic()
}

fn properties() -> Vec<Property> {
    let data = |key: &str, value| Property::Data(key.into(), value);
    vec![
        Property::Name(Some("renamed".into())),
        Property::Shape(hull(2)),
        Property::Position(vec3!(0, 9, 9)),
        Property::Rotation(Quat::IDENTITY),
        Property::Kind(BodyKind::Dynamic),
        Property::Mass(Some(fx!(3))),
        Property::Density(fx!(500)),
        Property::Velocity(vec3!(1, 2, 0)),
        Property::AngularVelocity(vec3!(0, 0, 30)),
        Property::Friction(fx!(0.25)),
        Property::Restitution(fx!(0.5)),
        Property::LinearDamping(fx!(0.125)),
        Property::AngularDamping(fx!(0.75)),
        Property::GravityScale(fx!(2)),
        Property::Collide(false),
        Property::Layers(6),
        Property::Mask(5),
        Property::CanSleep(false),
        data("flag", Some(Value::Bool(true))),
        data("number", Some(Value::Number(fx!(-1.5)))),
        data("vector", Some(Value::Vector(vec3!(1, 2, 3)))),
        data("text", Some(Value::Text("Tür".into()))),
        data("gone", None),
        Property::Script(Some("-- nothing".into())),
        Property::Sensor(true),
        Property::Continuous(true),
        Property::LockedPosition([false, false, true]),
        Property::LockedRotation([true, true, false]),
        Property::RollingResistance(fx!(0.0625)),
    ]
}

/// The objects, in order of id from 1.
pub fn cast() -> Vec<Object> {
    let parts = [(hull(1), Pose::new(Vec3::ZERO, Quat::IDENTITY)), (ball().shape, Pose::new(Vec3::Y, Quat::IDENTITY))];
    let square = vec![vec3!(-1, 0, -1), vec3!(-1, 0, 1), vec3!(1, 0, 1), vec3!(1, 0, -1)];
    let solids = [
        Shape::cuboid(vec3!(1, 1, 1)),
        Shape::capsule(fx!(0.25), fx!(1)),
        Shape::cylinder(fx!(0.5), fx!(1)),
        hull(1),
        Shape::compound(parts).unwrap(),
    ];
    let mut row = Vec::from(solids.map(|shape| Object::new(shape).dynamic()));
    row.push(Object::new(Shape::mesh(square, vec![[0, 1, 2], [0, 2, 3]]).unwrap()).kinematic());
    row.push(Object::new(Shape::heightfield(vec![fx!(0), fx!(1), fx!(0.5), fx!(0)], 2, [fx!(2); 2]).unwrap()));

    let mut hinge = Joint::hinge().anchor(vec3!(0, 0.5, 0)).limits(fx!(-30), fx!(60));
    (hinge.axis, hinge.motor, hinge.force) = (Some(Vec3::Z), Some(Motor::target(fx!(20))), Some(fx!(9000)));
    (hinge.break_force, hinge.break_torque) = (Some(fx!(1_000_000)), Some(fx!(2_000_000)));
    let (mut slider, mut cone, mut spinner) = (Joint::slider(), Joint::ball(), Joint::ball());
    slider.motor = Some(Motor::speed(fx!(0)));
    let mut springy = Motor::rotation(Quat::IDENTITY);
    (springy.stiffness, springy.damping) = (Some(fx!(40)), Some(fx!(4)));
    (cone.swing, cone.motor, spinner.motor) = (Some(fx!(45)), Some(springy), Some(Motor::spin(vec3!(0, 90, 0))));
    let (mut weld, mut rope, mut spring) = (Joint::weld(), Joint::rope(), Joint::spring());
    (weld.to, weld.collide) = (Some(ObjectId::new(1)), Some(true));
    (rope.length, rope.to_anchor) = (Some(fx!(2)), Some(vec3!(52, 2, 0)));
    (spring.stiffness, spring.damping) = (Some(fx!(70)), Some(fx!(7)));
    row.extend([hinge, slider, cone, spinner, weld, rope].map(|joint| ball().joint(joint)));
    row.last_mut().unwrap().joints.insert("second".into(), spring);

    let floor = Object::new(Shape::cuboid(vec3!(200, 1, 200))).named("floor").at(vec3!(0, -0.5, 0));
    let sensor = Object::new(Shape::cuboid(vec3!(2, 2, 2))).named("sensor").at(vec3!(4, 1, 0)).sensor(true);
    let row = row.into_iter().zip(1..).map(|(object, place)| object.at(Vec3::X * (4 * place) + Vec3::Y));
    let mut all = Vec::from_iter([floor, sensor].into_iter().chain(row));
    all[2].can_sleep = false;
    all.push(ball().at(vec3!(0, 1, 9)));
    all
}

pub const SENSOR: ObjectId = ObjectId::new(2);
pub const CRATE: ObjectId = ObjectId::new(3);
const HINGED: ObjectId = ObjectId::new(10);
/// The last of the cast.
const SPARE: ObjectId = ObjectId::new(16);

/// Gives the last of the cast every property that is not the default.
pub fn furnish() -> Edit {
    Edit::Batch(properties().into_iter().map(|property| Edit::Set(SPARE, property)).collect())
}

/// One edit of each kind, a tick each.
pub fn edits(tick: u64) -> Vec<Edit> {
    let (id, named) = (ObjectId::new, JointId::from((CRATE, "tether")));
    let mut tied = Joint::rope();
    tied.to = Some(id(1));
    let all = [
        Edit::Spawn(Spawner::player(1), Object::new(hull(3)).at(vec3!(0, 5, -9)).dynamic().into()),
        Edit::SpawnGroup(Spawner::AUTHORITY, vec![(id(1), ball().at(vec3!(9, 5, -9))), (id(2), ball().joint(tied))]),
        Edit::Insert(vec![(id(500), ball().at(vec3!(20, 5, -9)))]),
        Edit::Remove(id(500)),
        Edit::Set(CRATE, Property::Shape(hull(4))),
        Edit::Carry(HINGED, Pose::new(vec3!(32, 3, 0), Quat::IDENTITY)),
        Edit::Impulse(CRATE, vec3!(0, 900, 0), Some(vec3!(4, 0, 0))),
        Edit::AngularImpulse(CRATE, vec3!(0, 50, 0)),
        Edit::Force(CRATE, vec3!(10, 0, 0), None),
        Edit::Torque(CRATE, vec3!(0, 0, 10)),
        Edit::SetJoint(named.clone(), Joint::slider().into()),
        Edit::UpdateJoint(named.clone(), Joint::slider().limits(fx!(-1), fx!(1)).into()),
        Edit::SetMotor(named.clone(), Some(Motor::target(fx!(0.5)))),
        Edit::ClearJoint(named),
        Edit::Settings(settings()),
        furnish(),
        Edit::Reset((1..).map(id).zip(cast()).collect()),
    ];
    all.into_iter().skip((tick - FIRST_TICK) as usize).take(1).collect()
}

/// Inputs that stay, change in one byte, change in all and are filled in, and a player who comes and goes.
pub fn entry(tick: u64) -> Entry {
    let ([first, guest], step) = ([0, 5].map(PlayerId::new), (tick - FIRST_TICK) as u8);
    let slot = |player, filled_in, input: &[u8]| Slot { player, filled_in, input: input.into() };
    let mut slots = vec![slot(first, step == 7, &[9, 9, step / 2, 9, 9, 9, 9, 9])];
    slots.extend((2..6).contains(&step).then(|| slot(guest, false, &[step, step])));
    let items = match step {
        0 => edits(tick).into_iter().map(Item::Edit).collect(),
        2 => vec![Item::Join(guest)],
        3 => vec![Item::Command(Command { player: guest, id: CommandId(1), bytes: b"hello".to_vec() })],
        6 => vec![Item::Leave(guest)],
        _ => Vec::new(),
    };
    Entry { slots, items }
}

/// The game's state at a tick.
pub fn game(tick: u64) -> Vec<u8> {
    format!("round {}", tick / 4).into()
}

/// What leads from the snapshot to the delta's state, with one step: a shape that the base has and one that it lacks, two
/// objects alike, a removal, and a touch of each kind.
pub fn later() -> Edit {
    let spawn = |object: Object| Edit::Spawn(Spawner::player(2), object.into());
    Edit::Batch(vec![
        spawn(ball().at(vec3!(4, 0.5, 0))),
        spawn(ball().at(vec3!(4, 9, 0))),
        spawn(Object::new(hull(1)).at(vec3!(0, 20, 0))),
        spawn(Object::new(hull(5)).at(vec3!(0, 30, 0))),
        Edit::Remove(CRATE),
    ])
}
