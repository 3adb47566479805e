extends "support/case.gd"
## Joints, characters and vehicles, baked into a world.

## A joint's axis is its Y.
const ALONG_Z := Vector3(90, 0, 0)


func test_a_pendulum_on_a_hinge_has_its_period() -> void:
	var bob := body("Bob", ball(0.05), {"position": Vector3(0.1, -2, 0)})
	_joint(bob, LockjointJoint3D.Type.HINGE, {"position": -bob.position, "rotation_degrees": ALONG_Z})
	var world := baked(roundi(60 * PI * sqrt(2 / GRAVITY) / 2))
	near(world.position(world.find("Bob")).x(), 0, 0.003)
	world.step(42)
	near(world.position(world.find("Bob")).x(), -0.1, 0.001)


func test_a_hinge_stops_at_its_limit() -> void:
	var flap := body("Flap", box(2, 0.1, 1), {"position": Vector3(1, 0, 0)})
	_joint(flap, LockjointJoint3D.Type.HINGE, {"position": Vector3.LEFT, "rotation_degrees": ALONG_Z, "min": -30})
	var world := baked(90)
	near(world.position(world.find("Flap")), Vector3(sqrt(0.75), -0.5, 0), 0.005)


func test_a_sliders_motor_lifts_and_the_rules_can_change_it() -> void:
	_joint(body("Lift", box(), {"mass": 50}), LockjointJoint3D.Type.SLIDER, {"force": 2000, "motor/target": 2})
	var world := baked(180)
	var lift := world.find("Lift")
	near(world.joint_reading(lift).force, Vector3(0, 50 * GRAVITY, 0), 1)
	near(world.position(lift).y(), 2, 0.005)
	world.update_joint(lift, {"motor": {"target": 1}})
	world.step(120)
	near(world.joint_reading(lift).position, 1, 0.005)


func test_a_rope_and_a_spring_hang_from_their_far_ends() -> void:
	var beam := body("Beam", box(0.1, 0.1, 0.1), {"position": Vector3(0, 5, 0)})
	_joint(
		body("Lamp", ball(), {"position": Vector3(0, 4, 0)}),
		LockjointJoint3D.Type.ROPE,
		{"to": beam, "far_end": beam, "length": 3}
	)
	var hook := add(Marker3D.new(), {"position": Vector3(3, 1, 0)})
	var spring := {"far_end": hook, "length": 1, "stiffness": 100, "damping": 20}
	_joint(body("Weight", ball(), {"mass": 2, "position": Vector3(3, 0, 0)}), LockjointJoint3D.Type.SPRING, spring)
	var world := baked(180)
	near(world.position(world.find("Lamp")).y(), 2, 0.005)
	near(world.position(world.find("Weight")).y(), -2 * GRAVITY / 100, 0.005)


func test_a_weld_breaks_only_past_its_load() -> void:
	_joint(body("Light", box(), {"mass": 9}), LockjointJoint3D.Type.WELD, {"break_force": 100})
	_joint(
		body("Heavy", box(), {"mass": 11, "position": Vector3(3, 0, 0)}),
		LockjointJoint3D.Type.WELD,
		{"break_force": 100}
	)
	var world := baked(30)
	same(world.joint(world.find("Light")).get("type"), "weld")
	same(world.joint(world.find("Heavy")), {})


func test_a_gear_keeps_its_ratio() -> void:
	var driver := body("Driver", box())
	var driven := body("Driven", box(), {"position": Vector3(3, 0, 0)})
	_joint(driven, LockjointJoint3D.Type.GEAR, {"name": "Teeth", "to": driver, "ratio": 2})
	_joint(driven, LockjointJoint3D.Type.HINGE)
	_joint(driver, LockjointJoint3D.Type.HINGE, {"motor/speed": 90})
	var world := baked(30)
	near(world.angular_velocity(world.find("Driver")).y(), 90, 0.1)
	near(world.angular_velocity(world.find("Driven")).y(), 180, 0.1)
	same(world.joint(world.find("Driven"), "Teeth").get("type"), "gear")


func test_a_ball_turns_to_its_target_and_six_axes_free_only_what_is_marked() -> void:
	_joint(body("Head", ball()), LockjointJoint3D.Type.BALL, {"motor/rotation": Vector3(0, 90, 0)})
	var drawer := body("Drawer", box(), {"position": Vector3(3, 0, 0), "velocity": Vector3(1, 0, 1), "kind": DYNAMIC})
	_joint(drawer, LockjointJoint3D.Type.SIX_DOF, {"axes/y/free": true, "axes/y/min": -1})
	var world := baked(120)
	near(world.rotation(world.find("Head")).rotate([0, 0, 1]), Vector3(1, 0, 0), 0.01)
	near(world.position(world.find("Drawer")), Vector3(3, -1, 0), 0.005)


func test_a_character_walks_and_jumps() -> void:
	ground()
	var given := {"name": "Hero", "height": 2.0, "position": Vector3.UP, "controls/walk": Vector3(3, 0, 0)}
	add(LockjointCharacter3D.new(), given.merged({"character/acceleration": 2, "character/air_acceleration": 2}))
	var world := baked(60)
	var hero := world.find("Hero")
	near(world.velocity(hero).x(), 2, 0.01)
	check(world.is_grounded(hero))
	world.set_properties(hero, {"controls": {"jump": GRAVITY / 2}})
	world.step(30)
	near(world.position(hero).y(), 1 + GRAVITY / 8, 0.01)


func test_a_car_accelerates_by_its_torque_and_its_wheels_follow() -> void:
	ground()
	var driven := car({"controls/torque": 420, "rotation_degrees": Vector3(0, 90, 0)})
	var game := session()
	check(game.start())
	play([game], 180)
	# 420 N·m on two wheels of 0.35 m push 1,200 kg at 2 m/s².
	near(game.world.velocity(game.id_of(driven)), Vector3(game.tick / 30.0, 0, 0), 0.15)
	var wheel: Node3D = driven.get_node("Wheel0")
	near(wheel.global_position, Vector3(driven.global_position.x + 1.3, 0.35, 0.8), 0.02)


func _joint(holder: Node3D, type: LockjointJoint3D.Type, properties := {}) -> void:
	add(LockjointJoint3D.new(), {"type": type}.merged(properties), holder)
