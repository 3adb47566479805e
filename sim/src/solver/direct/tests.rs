//! Single substeps at the highest rate, which is how an impact is solved.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::Direct;
use crate::collide::{Encounter, Footing};
use crate::constants::{IMPACT_RATE, SLOP};
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::object::{Definition, Motion};
use crate::solver::joint::Prepared;
use crate::solver::{Body, Clock, ContactConstraint, ContactJacobian, Iterated, Simd, Work};
use crate::state::{Contact, Impulses, Mover, Reference};
use crate::threads::Threads;
use crate::{Object, ObjectId, Settings, Shape, fx, vec3};

/// Each object's velocity and spin after the first has struck the others, none of which is turned. They must come out the
/// same whatever the contacts bore before.
fn impact(objects: &[Object]) -> Vec<[Vec3; 2]> {
    let loaded = Impulses { shift: 12, normal: [90_000, 0, 7, 0], friction: [9000; 3], ..Impulses::default() };
    let [cold, warm] = [Impulses::default(), Impulses { stiffness: Some(9), ..loaded }.rescaled(240, IMPACT_RATE)]
        .map(|impulses| impact_after(objects, impulses));
    assert_eq!(cold, warm);
    cold
}

fn impact_after(objects: &[Object], impulses: Impulses) -> Vec<[Vec3; 2]> {
    slice(objects, impulses, Fx::ZERO, |clock, mut work| {
        let all: Vec<_> = (0..work.contacts.len() as u32).collect();
        assert!(Direct::default().solve(clock, &Prepared::default(), &mut work, [&[], &all, &[]], None));
    })
}

fn slice(objects: &[Object], impulses: Impulses, seconds: Fx, solve: impl Fn(&Clock, Work)) -> Vec<[Vec3; 2]> {
    let clock = Clock::slice(&Settings::default().gravity(Vec3::ZERO), seconds);
    let body = |object: &Object| {
        let definition = Arc::new(Definition::new(object.clone()));
        let mut body = Body::blank(&definition);
        let mover = Mover { id: body.id, motion: Motion::of(object), habit: body.habit };
        body.take(&mover, &definition, None, &clock);
        body
    };
    let mut bodies: Vec<_> = objects.iter().map(body).collect();
    let (mut contacts, mut constraints, mut jacobians) = (Vec::new(), Vec::new(), Vec::new());
    for (at, other) in (0..).zip(&bodies[1..]) {
        let (a, b, offset) = (&*bodies[0].definition, &*other.definition, objects[0].position - other.centre.position);
        let reference = Reference { offset, turn: [0, 0, 0, 1 << 30], ..Reference::default() };
        let jacobian = jacobians.push_mut(ContactJacobian::default());
        let pose = Pose::new(offset, Quat::IDENTITY);
        let encounter = Encounter { a: a.shape(), b: b.shape(), pose, margin: SLOP, footing: Footing::Firm };
        jacobian.build(a, b, reference, &encounter.manifold());
        let constraint = jacobian.constraint([a, b], None, Vec3::ZERO, Vec3::ZERO);
        let b = b.moves_with(&other.motion).then_some(at + 1);
        constraints.push(ContactConstraint { contact: at, jacobian: at, b, gaps: [Fx::ZERO; 4], ..constraint });
        let (id, count, spots) = (ObjectId::new(0), jacobian.count, jacobian.spots);
        contacts.push(Contact { a: id, b: id, reference, count, touching: true, spots, impulses });
    }
    let (contacts, contact_constraints, jacobians) = (&mut contacts[..], &constraints[..], &jacobians[..]);
    solve(
        &clock,
        Work { bodies: &mut bodies, contacts, contact_constraints, jacobians, joints: &mut [], wheels: &mut [] },
    );
    bodies.iter().map(|body| [body.motion.velocity, body.spin]).collect()
}

fn ball() -> Object {
    Object::new(Shape::sphere(Fx::HALF)).dynamic()
}

/// Its top is half a metre under the origin.
fn floor() -> Object {
    Object::new(Shape::cuboid(vec3!(20, 1, 20))).at(-Vec3::Y)
}

#[track_caller]
fn near(got: Vec3, want: Vec3, speed: Fx) {
    assert!((got - want).length() < speed / 1000, "{got}, wanted {want}");
}

#[test]
fn a_ball_with_backspin_slides_or_grips_under_the_whole_impulse() {
    for speed in [fx!(0.05), fx!(2), fx!(80)] {
        for friction in [fx!(0), fx!(0.1), fx!(0.4), fx!(0.9)] {
            // Its lowest point slips at 2.5 times the speed, and the normal impulse is 1.8 times it.
            let thrown = ball().velocity(vec3!(1, -1, 0) * speed).angular_velocity(Vec3::Z * (speed * 3).to_degrees());
            let [velocity, spin] =
                impact(&[thrown.restitution(fx!(0.8)).friction(friction), floor().friction(friction)])[0];
            let impulse = (friction * fx!(1.8)).min(fx!(2.5) * 2 / 7);
            near(velocity, Vec3::new(Fx::ONE - impulse, fx!(0.8), Fx::ZERO) * speed, speed);
            near(spin / 5, Vec3::Z * (fx!(0.6) - impulse) * speed, speed);
        }
    }
}

#[test]
fn lanes_agree_in_one_substep_of_any_length() {
    let thrown = ball().velocity(vec3!(2, -2, 0)).angular_velocity(Vec3::Z * fx!(6).to_degrees());
    let objects = [thrown.restitution(fx!(0.8)).friction(fx!(0.1)), floor().friction(fx!(0.1))];
    for seconds in [Fx::ZERO, fx!(0.0002), fx!(0.004)] {
        let solve = |clock: &Clock, mut work: Work| {
            let (mut lanes, prepared) = (Iterated::default(), Prepared::default());
            lanes.solve(clock, (Simd::Scalar, Threads::default()), (&prepared, &[]), &work);
            lanes.residuals().settle_for(0);
            lanes.finish(clock, (Simd::Scalar, Threads::default()), &prepared, &mut work);
        };
        near(slice(&objects, Impulses::default(), seconds, solve)[0][0], vec3!(1.64, 1.6, 0), Fx::ONE);
    }
}

#[test]
fn a_box_that_lands_flat_leaves_flat() {
    for size in [vec3!(1, 1, 1), vec3!(0.1, 1, 0.1), vec3!(9, 1, 2)] {
        let thrown = Object::new(Shape::cuboid(size)).dynamic().velocity(vec3!(3, -4, 4)).restitution(Fx::HALF);
        let [velocity, spin] = impact(&[thrown.friction(fx!(0.05)), floor().friction(fx!(0.05))])[0];
        near(velocity, vec3!(2.82, 2, 3.76), Fx::ONE);
        near(spin, Vec3::ZERO, fx!(4));
    }
}

#[test]
fn a_bat_sends_a_ball_off_at_up_to_twice_its_own_speed() {
    for restitution in [fx!(0), fx!(0.5), fx!(1)] {
        let [velocity, _] =
            impact(&[ball().restitution(restitution), floor().kinematic().velocity(vec3!(7, 10, 0))])[0];
        near(velocity, Vec3::new(fx!(2), (Fx::ONE + restitution) * 10, Fx::ZERO), fx!(5));
    }
}

#[test]
fn a_ball_that_strikes_two_at_once_comes_back_at_a_fifth_of_its_speed() {
    let [left, right] = [vec3!(0.8660254, 0, -0.5), vec3!(0.8660254, 0, 0.5)];
    let ends =
        impact(&[ball().velocity(Vec3::X).restitution(Fx::ONE).friction(Fx::ZERO), ball().at(left), ball().at(right)]);
    near(ends[0][0], vec3!(-0.2, 0, 0), Fx::ONE);
    near(ends[1][0], left * fx!(0.69282), Fx::ONE);
    near(ends[2][0], right * fx!(0.69282), Fx::ONE);
}

#[test]
fn impulses_keep_their_force_at_another_rate_and_beside_any_total() {
    let impulses = Impulses { shift: 12, normal: [40_000, 3000, 0, 0], total: 170_000, ..Impulses::default() };
    let brief = impulses.rescaled(240, 61_440);
    assert_eq!((brief.pressure() * 256, brief.speed_change()), (impulses.pressure(), impulses.speed_change()));
    let struck = brief.rescaled(61_440, 240).with_total(fx!(300));
    assert_eq!((struck.pressure(), struck.speed_change()), (impulses.pressure(), fx!(300)));
}
