//! Hold Space to push a door. Run it with `host`, and again with `join INVITE`, and both of you can.
use bevy::prelude::*;
use lockjoint_bevy::prelude::*;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Door(ObjectId);

impl Game for Door {
    const ID: &'static str = "door";
    type Input = bool;
    type Command = ();
    type Config = ();
    type Event = ();

    fn tick(&mut self, world: &mut SimWorld, tick: &mut Tick<'_, Self>) {
        for _ in tick.inputs().iter().filter(|push| push.input) {
            world.apply_torque(self.0, vec3!(0, 60, 0)).ok();
        }
    }
}

fn setup(mut commands: Commands) -> Result {
    commands.spawn((Camera3d::default(), Transform::from_xyz(1.5, 1.5, 4.0).looking_at(Vec3::ZERO, Vec3::Y)));
    let door = commands.spawn((RigidBody::Dynamic, Collider::cuboid(1.0, 2.0, 0.05), Mass(30.0))).id();
    let hinge = RevoluteJoint::to_world(door).with_local_anchor2(Vec3::X * -0.5).with_hinge_axis(Vec3::Y);
    commands.spawn(hinge.with_angle_limits(0.0, 2.0).with_motor_target(0.0, 20.0));
    let mode = Mode::from_args(std::env::args().skip(1))?;
    commands.insert_resource(StartSession::from_world(mode, |world| Door(world.objects().next().unwrap().id())));
    Ok(())
}

fn main() -> AppExit {
    let plugins = (DefaultPlugins, LockjointPlugin::<Door>::default(), PhysicsDebugPlugin);
    let push = |key: Res<ButtonInput<_>>, mut held: ResMut<LocalInputs<Door>>| held[0] = key.pressed(KeyCode::Space);
    let invite = |mut invites: MessageReader<InviteReady>| invites.read().for_each(|it| println!("{}", it.0));
    App::new().add_plugins(plugins).add_systems(Startup, setup).add_systems(ReadInputs, (push, invite)).run()
}
