//! A game that lets players send any edit, so that a packet or a replay can reach all of the simulation.

use lockjoint_netcode::{Game, Tick, View};
use lockjoint_sim::{Edit, Fx, Joint, Object, ObjectId, Property, Shape, Spawner, Vec3, World, fx, vec3};
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sandbox {
    pushes: u32,
    arrivals: Vec<u8>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Controls {
    object: u8,
    push: i8,
}

impl Game for Sandbox {
    const ID: &'static str = "sandbox";

    type Input = Controls;
    type Command = Edit;
    type Config = u8;
    type Event = u8;

    fn tick(&mut self, world: &mut World, tick: &mut Tick<'_, Self>) {
        self.arrivals.extend(tick.joined().iter().map(|player| player.index()));
        for each in tick.inputs() {
            let Controls { object, push } = each.input;
            if push != 0 && world.apply_impulse(ObjectId::new(object.into()), Vec3::Z * i32::from(push)).is_ok() {
                self.pushes = self.pushes.wrapping_add(1);
                tick.emit(object);
            }
        }
        tick.commands().iter().for_each(|each| _ = world.apply(&each.command));
    }
}

pub fn bot(view: &View<'_, Sandbox>) -> Controls {
    Controls { object: 2, push: (view.tick / 4 % 3) as i8 }
}

pub fn some_edit(number: u64) -> Edit {
    let (id, wedge) = (ObjectId::new(2), Shape::hull(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]).unwrap());
    match number % 4 {
        0 => Edit::Spawn(Spawner::AUTHORITY, Box::new(Object::new(wedge).dynamic().at(vec3!(5, 9, 0)))),
        1 => Edit::Set(id, Property::Data("score".into(), Some(Fx::ONE.into()))),
        2 => Edit::SetJoint((id, "cord").into(), Box::new(Joint::rope().length(fx!(2)))),
        _ => Edit::Batch(vec![Edit::Torque(id, Vec3::Y), Edit::Set(id, Property::Friction(Fx::ONE))]),
    }
}
