extends "support/case.gd"
## What a game can get wrong, and what it is then told.


func test_a_float_in_the_state_ends_the_session_at_its_line() -> void:
	var fault := _fault_of(func(_world: LockjointWorld, state: LockjointValues) -> void: state.set_value("hp", 0.5))
	says(fault, "tick 5, res://tests/mistakes_test.gd:")
	says(fault, "`hp`: a float (0.5)")
	logged("a float")


func test_a_float_cannot_reach_the_world_by_any_way() -> void:
	body("Crate", box(), {"kind": DYNAMIC})
	var ways: Array[Callable] = [
		func(world: LockjointWorld) -> void: world.apply_force(world.find("Crate"), Vector3.UP),
		func(world: LockjointWorld) -> void: world.set_properties(world.find("Crate"), {"mass": 2.0}),
		func(world: LockjointWorld) -> void: world.set_properties(world.find("Crate"), {"data": {"hp": 2.0}}),
		func(world: LockjointWorld) -> void: world.carry(world.find("Crate"), [0, 0, 0], Quaternion.IDENTITY),
		func(world: LockjointWorld) -> void: world.cast_ray([0, 0.5, 0], [0, 1, 0], 1, null),
		func(_world: LockjointWorld) -> void: LockjointShape.sphere(0.5),
		func(_world: LockjointWorld) -> void: Fx.of(1).mul(0.5),
	]
	for way in ways:
		says(_fault_of(func(world: LockjointWorld, _state: LockjointValues) -> void: way.call(world)), "a float")
		logged("a float")


func test_a_script_error_in_a_tick_ends_the_session_at_its_line() -> void:
	var fault := _fault_of(func(world: LockjointWorld, _state: LockjointValues) -> void: print(world.ids()[3]))
	says(fault, "tick 5, res://tests/mistakes_test.gd:")
	logged("Out of bounds")


func test_a_script_error_in_setup_stops_the_start() -> void:
	var rules := Scripted.new()
	rules.on_setup = func(world: LockjointWorld, _state: LockjointValues, _config: LockjointValues) -> void:
		print(world.ids()[3])
	_refuses(session(rules), "Out of bounds")


func test_a_session_can_play_on_after_an_error() -> void:
	var rules := Scripted.new(
		func(world: LockjointWorld, _state: LockjointValues, tick: LockjointTick) -> void:
			if tick.number() == 5:
				world.remove(99)
	)
	var game := session(rules, {"stops_on_error": false})
	var faults := heard(game.rules_failed)
	check(game.start())
	play([game], 20)
	same([faults.size(), game.phase], [1, LockjointSession.Phase.PLAYING])
	logged("99")


func test_what_a_tick_was_given_is_of_no_use_after_it() -> void:
	var kept := []
	var game := session(Scripted.new(func(...given: Array) -> void: kept.assign(given)))
	check(game.start())
	play([game], 5)
	var world: LockjointWorld = kept[0]
	var state: LockjointValues = kept[1]
	var tick: LockjointTick = kept[2]
	for use: Callable in [world.ids, state.keys, tick.number]:
		says(Lockjoint.attempt(use), "was kept past the call")
	says(Lockjoint.attempt(game.world.step), "only to read")
	says(Lockjoint.attempt(game.state.set_value.bind("hp", 1)), "only to read")


func test_the_rules_cannot_steer_the_session_or_read_its_prediction() -> void:
	var rules := Scripted.new()
	var game := session(rules)
	var endings := heard(game.ended)
	var misuses: Dictionary[String, Callable] = {
		"cannot steer": game.send_command.bind(PackedByteArray([1])),
		"middle of a frame": game.advance.bind(FRAME),
		"its own rules": game.start,
		"what `_tick` is given": func() -> void: game.state.get_int("hp"),
	}
	for reason in misuses:
		rules.on_tick = misuses[reason].unbind(3)
		check(game.start())
		play([game], 5)
		says(endings.pop_back(), reason)
		logged(reason)


func test_freed_rules_and_freed_nodes_do_no_harm() -> void:
	var crate := body("Crate", box(), {"kind": DYNAMIC})
	var game := session(Scripted.new())
	check(game.start())
	play([game], 5)
	crate.free()
	play([game], 10)
	game.rules.free()
	play([game], 20)
	same(game.phase, LockjointSession.Phase.STOPPED)
	logged("has been freed")


func test_an_input_that_is_too_long_is_refused() -> void:
	var rules := Scripted.new()
	rules.on_input = func(_player: int, _tick: int) -> PackedByteArray: return "x".repeat(257).to_ascii_buffer()
	var game := session(rules)
	check(game.start())
	play([game], 5)
	logged("at most 256")


func test_a_wrong_key_or_type_is_named() -> void:
	var world := LockjointWorld.new()
	var shape := LockjointShape.sphere(1)
	says(Lockjoint.attempt(world.spawn.bind(shape, {"masss": 1})), "`masss`: there is no such key; the keys are")
	says(Lockjoint.attempt(world.spawn.bind(shape, {"controls": {"walk": 1}})), "`controls`: `walk`: expected a vector")
	says(Lockjoint.attempt(world.spawn.bind(null, {})), "expected a LockjointShape")
	says(Lockjoint.attempt(LockjointValues.new().set_value.bind("list", [1])), "`list`: expected a bool")
	same(world.ids().size(), 0)


func test_a_bad_level_is_refused_with_its_nodes_path() -> void:
	var levels: Dictionary[String, Callable] = {
		"Bad/Shape: it has no shape": body.bind("Bad", null),
		"Bad/Shape: a SphereShape3D cannot be scaled": body.bind("Bad", ball(), {"scale": Vector3(1, 2, 1)}),
		"Bad/Shape: Lockjoint has no SeparationRay": body.bind("Bad", SeparationRayShape3D.new()),
		"Bad/Shape: ": body.bind("Bad", ConvexPolygonShape3D.new()),
		"Bad: ": body.bind("Bad", box(), {"kind": DYNAMIC, "mass": -1}),
		"Bad: `position`": body.bind("Bad", box(), {"position": Vector3(1e20, 0, 0)}),
		"Bad: put it under a body": add.bind(LockjointJoint3D.new(), {"name": "Bad"}),
		"Bad: put it under a LockjointVehicle3D": add.bind(LockjointWheel3D.new(), {"name": "Bad"}),
	}
	var game := session()
	for reason in levels:
		var node: Node = levels[reason].call()
		_refuses(game, "/root/Level/" + reason)
		node.free()
	check(game.start())


func test_a_godot_joint_is_left_out_with_a_warning() -> void:
	add(HingeJoint3D.new())
	baked()
	logged("leaves out a HingeJoint3D")


func test_a_bad_invite_address_file_or_setting_is_refused() -> void:
	_refuses(session(), "invite", LockjointSession.Mode.JOIN, "hello")
	_refuses(session(), "invite", LockjointSession.Mode.SPECTATE)
	_refuses(session(), "invalid port", LockjointSession.Mode.HOST, "127.0.0.1:port")
	_refuses(session(), "missing.ljr", LockjointSession.Mode.REPLAY, "user://missing.ljr")
	_refuses(session(), "project.godot", LockjointSession.Mode.REPLAY, "res://project.godot")
	_refuses(session(null, {"record_to": "user://no/folder.ljr"}), "folder.ljr")
	_refuses(session(null, {"scene_file": "res://missing.json"}), "no such file")
	_refuses(session(null, {"local_players": -1}), "local_players")
	says(Lockjoint.attempt(session().send_command.bind(PackedByteArray())), "has not been started")


func _refuses(game: LockjointSession, reason: String, mode := LockjointSession.Mode.ALONE, target := "") -> void:
	same(game.start(mode, target), false)
	same(game.phase, LockjointSession.Phase.STOPPED)
	says(game.start_error, reason)
	logged(reason)


## Why a session ends whose rules do this in tick 5.
func _fault_of(mistake: Callable) -> String:
	var rules := Scripted.new(
		func(world: LockjointWorld, state: LockjointValues, tick: LockjointTick) -> void:
			if tick.number() == 5:
				mistake.call(world, state)
	)
	var game := session(rules)
	var endings := heard(game.ended)
	check(game.start())
	play([game], 20)
	same([endings.size(), game.phase], [1, LockjointSession.Phase.STOPPED])
	return endings[0][0]
