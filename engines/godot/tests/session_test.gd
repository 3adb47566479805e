extends "support/case.gd"
## Sessions on one machine, and the nodes that mirror them.


func test_a_node_moves_evenly_between_ticks_and_keeps_its_scale() -> void:
	var puck := _puck({"scale": Vector3(1, 2, 3)})
	var game := session()
	check(game.start())
	play([game], 30)
	for frame in 20:
		var before := puck.global_position
		game.advance(FRAME / 4)
		near(puck.global_position - before, Vector3(6 * FRAME / 4, 0, 0), 0.002)
	near(puck.global_position.x, 6 * FRAME * game.tick, 6 * FRAME * 2)
	near(puck.scale, Vector3(1, 2, 3))


func test_moving_a_node_changes_nothing_and_stopping_puts_it_back() -> void:
	var puck := _puck({"position": Vector3(0, 1, 0)}, add(Node3D.new(), {"position": Vector3(0, 0, 4)}))
	var game := session()
	var phases := heard(game.phase_changed)
	check(game.start())
	play([game], 10)
	puck.position.y = 50
	play([game], 20)
	near(game.world.position(game.id_of(puck)), Vector3(game.tick / 10.0, 1, 4))
	near(puck.global_position.y, 1)
	game.stop()
	near(puck.position, Vector3(0, 1, 0))
	near(puck.global_position, Vector3(0, 1, 4))
	same(phases.slice(-2), [[LockjointSession.Phase.PLAYING], [LockjointSession.Phase.STOPPED]])


func test_godots_physics_leaves_its_own_bodies_to_lockjoint() -> void:
	var rigid: RigidBody3D = add(RigidBody3D.new(), {"name": "Ball"})
	add(CollisionShape3D.new(), {"shape": ball()}, rigid)
	var game := session()
	for frame in 4:
		await get_tree().physics_frame
	same(rigid.position, Vector3.ZERO)
	check(game.start())
	play([game], 30)
	near(rigid.global_position.y, -GRAVITY / 8, 0.2)


func test_what_the_rules_spawn_has_its_scene_or_a_plain_mesh_until_it_goes() -> void:
	var scene := PackedScene.new()
	scene.pack(add(Marker3D.new()))
	var game := session(Scripted.new(_spawn_and_remove))
	game.scenes["Coin"] = scene
	var spawned := heard(game.object_spawned)
	var removed := heard(game.object_removed)
	check(game.start())
	play([game], 10)
	var coin := game.node_of(game.world.find("Coin"))
	check(coin is Marker3D)
	near(coin.global_position, Vector3(1, 2, 3))
	var mesh: MeshInstance3D = game.node_of(game.world.find("Rock")).get_child(0).get_child(0)
	near(mesh.get_aabb().size, Vector3(4, 5, 6))
	same(coin.name, &"Coin")
	play([game], 40)
	same([spawned.size(), removed], [2, [spawned[0]]])
	check(coin.is_queued_for_deletion())


func test_the_state_holds_each_type_and_the_config_reaches_the_rules() -> void:
	var rules := Scripted.new(_count)
	rules.on_setup = func(_world: LockjointWorld, state: LockjointValues, config: LockjointValues) -> void:
		config.set_value("step", 3)
		var all := {"a": true, "b": 0.5, "c": Vector3(1, 2, 3), "d": "text", "e": PackedByteArray([7])}
		for key: String in all:
			state.set_value(key, all[key])
	var game := session(rules)
	check(game.start())
	play([game], 10)
	var kept := game.state
	same(kept.get_int("count"), 3 * game.tick)
	same([kept.get_bool("a"), kept.get_value("d"), kept.get_value("e")], [true, "text", PackedByteArray([7])])
	check(kept.get_number("b").equals("0.5") and kept.get_vector("c").equals([1, 2, 3]))
	same(kept.keys(), PackedStringArray(["a", "b", "c", "count", "d", "e"]))


func test_a_command_is_obeyed_vetoed_or_failed_and_can_be_put_off() -> void:
	var rules := Scripted.new(_obey)
	rules.on_veto = func(command: PackedByteArray) -> String: return "never" if command[0] == 2 else ""
	var game := session(rules)
	var settled := heard(game.command_settled)
	check(game.start())
	play([game], 5)
	var tickets := [game.send_command([1]), game.send_command([2]), game.send_command([3])]
	play([game], 60)
	settled.sort()
	same(settled, [[tickets[0], ""], [tickets[1], "never"], [tickets[2], "not now"]])
	same(game.state.get_int("due") - game.state.get_int("obeyed"), 10)


func test_each_local_player_has_an_input() -> void:
	var rules := Scripted.new(
		func(_world: LockjointWorld, state: LockjointValues, tick: LockjointTick) -> void:
			for player in tick.players():
				state.set_value(str(player), tick.input(player, 1)[0])
	)
	rules.on_input = func(player: int, _tick: int) -> PackedByteArray: return [10 + player]
	var game := session(rules, {"local_players": 2})
	check(game.start())
	play([game], 10)
	same([game.state.get_int("0"), game.state.get_int("1"), game.players.size()], [10, 11, 2])


func test_a_sync_test_passes_sound_rules_and_signals_once() -> void:
	ground()
	body("Crate", box(), {"kind": DYNAMIC, "position": Vector3(0, 1, 0)})
	var rules := Scripted.new(_count)
	var game := session(rules)
	var signals := [heard(game.desynced), heard(game.touched), heard(game.effect)]
	check(game.start(LockjointSession.Mode.SYNC_TEST))
	play([game], 90)
	same(signals.map(func(all: Array) -> int: return all.size()), [0, 1, 1])
	check(game.statistics.rollbacks > 50)


func test_a_sync_test_names_state_that_the_rules_kept_to_themselves() -> void:
	var calls := [0]
	var rules := Scripted.new(
		func(_world: LockjointWorld, state: LockjointValues, _tick: LockjointTick) -> void:
			calls[0] += 1
			state.set_value("leak", calls[0])
	)
	var game := session(rules, {"record_to": "user://leak.ljr"})
	var reports := heard(game.desynced)
	check(game.start(LockjointSession.Mode.SYNC_TEST))
	play([game], 60)
	says(reports, "leak")
	logged("parted from the host")
	logged("game.leak")


func test_a_replay_plays_the_same_game_and_seeks() -> void:
	var puck := _puck()
	var game := session(Scripted.new(_count), {"record_to": "user://match.ljr"})
	check(game.start())
	play([game], 45)
	var hashes := {game.tick: game.world.hash()}
	play([game], 90)
	var effects := heard(game.effect)
	var endings := heard(game.ended)
	check(game.start(LockjointSession.Mode.REPLAY, "user://match.ljr"))
	play([game], 200)
	same([effects, endings], [[["twenty", 20]], [[""]]])
	near(puck.global_position.x, game.replay_ticks[1] / 10.0, 0.11)
	game.set_replay_speed(0)
	for tick: int in hashes:
		game.seek(tick)
		game.advance(FRAME)
		same(game.world.hash(), hashes[tick])
		same(game.state.get_int("count"), tick)
		near(puck.global_position.x, tick / 10.0, 0.11)


func test_a_handler_may_stop_the_session() -> void:
	var game := session(Scripted.new(_count))
	game.effect.connect(func(_name: String, _value: Variant) -> void: game.stop())
	check(game.start())
	play([game], 30)
	same(game.phase, LockjointSession.Phase.STOPPED)


func test_a_handler_may_free_the_level() -> void:
	var level := add(Node3D.new())
	_puck({}, level)
	var game := session(Scripted.new(_count), {"record_to": "user://freed.ljr"}, level)
	game.effect.connect(func(_name: String, _value: Variant) -> void: level.queue_free())
	check(game.start())
	play([game], 30)
	await get_tree().process_frame
	await get_tree().process_frame
	check(not is_instance_valid(game))
	var replay := session()
	check(replay.start(LockjointSession.Mode.REPLAY, "user://freed.ljr"))
	near(replay.replay_ticks[1], 30, 2)


func test_a_session_plays_by_itself_unless_the_tree_is_paused() -> void:
	var game := session()
	game.is_automatic = true
	check(game.start())
	while game.tick < 3:
		await get_tree().process_frame
	get_tree().paused = true
	var before := game.tick
	await get_tree().create_timer(0.1).timeout
	get_tree().paused = false
	same(game.tick, before)


## It flies along X at 6 m/s.
func _puck(properties := {}, parent: Node = self) -> LockjointBody3D:
	var flying := {"kind": DYNAMIC, "gravity_scale": 0, "velocity": Vector3(6, 0, 0)}
	return body("Puck", box(), properties.merged(flying), parent)


func _count(_world: LockjointWorld, state: LockjointValues, tick: LockjointTick) -> void:
	state.set_value("count", state.get_int("count") + maxi(1, tick.config().get_int("step")))
	if tick.number() == 20:
		tick.emit("twenty", 20)


func _spawn_and_remove(world: LockjointWorld, _state: LockjointValues, tick: LockjointTick) -> void:
	if tick.number() == 3:
		world.spawn(LockjointShape.sphere(1), {"name": "Coin", "position": [1, 2, 3]})
		world.spawn(LockjointShape.box([4, 5, 6]), {"name": "Rock"})
	elif tick.number() == 20:
		world.remove(world.find("Coin"))


func _obey(_world: LockjointWorld, state: LockjointValues, tick: LockjointTick) -> void:
	for command in tick.commands():
		if command.bytes[0] == 3:
			tick.fail(command, "not now")
		else:
			state.set_value("obeyed", tick.number())
			tick.defer(10, command.bytes)
	if tick.deferred():
		state.set_value("due", tick.number())
