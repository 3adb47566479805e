extends "support/case.gd"
## Machines that play together, each with a level of its own.

const TICKS := 240

var _games: Array[LockjointSession] = []
var _ends: Array[LossyTransport] = []


func test_over_a_slow_lossy_network_machines_agree_and_signal_once() -> void:
	var signals: Array[Dictionary] = []
	for at in 2:
		var game := _machine({"players_to_start": 2})
		signals.append({})
		for told: Signal in [
			game.touched, game.object_spawned, game.object_removed, game.effect, game.effect_cancelled
		]:
			signals[at][told.get_name()] = heard(told)
		_connect(game)
	_play_until(_is_over)
	check(_ends[0].lost > 10 and _ends[1].lost > 10)
	for at in 2:
		var game := _games[at]
		check(game.statistics.rollbacks >= 3)
		same([game.statistics.repairs, game.confirmed_world.hash()], [0, _games[0].confirmed_world.hash()])
		# Each player presses three times. Each press drops a ball, which lands once.
		same([game.state.get_int("presses.0"), game.state.get_int("presses.1")], [3, 3])
		var touched: Array[Array] = signals[at].touched
		same(touched.size(), 6)
		same(_net(signals[at], "object_spawned", "object_removed").size(), 2 + 6)
		var effects := _net(signals[at], "effect", "effect_cancelled")
		effects.sort()
		same(effects, [0, 1, 2, 100, 101, 102].map(func(press: int) -> Array: return ["press", press]))


func test_a_correction_is_drawn_without_a_jump() -> void:
	for at in 2:
		var game := _machine({"players_to_start": 2, "smoothing": 0.1})
		(game.rules as Scripted).on_guess = func() -> PackedByteArray: return []
		_connect(game)
	var puck: Node3D = _games[0].get_node("../Puck")
	var xs: Array[float] = []
	_play_until(
		func() -> bool:
			xs.append(puck.global_position.x)
			return _is_over()
	)
	# Each of the guest's presses moves the puck for one tick, by 0.5 m, and the host hears of it late.
	near(xs[-1], 1.5, 0.05)
	for at in range(1, xs.size()):
		near(xs[at], xs[at - 1], 0.5 * (1.0 - pow(0.5, FRAME / 0.1)) + 0.005)


func test_a_late_joiner_gets_the_hosts_world_whatever_its_own_level_says() -> void:
	var host := _machine()
	body("Extra", box(), {"position": Vector3(0, 9, 0)}, host.get_parent())
	_connect(host)
	_play_until(func() -> bool: return host.tick > 100)
	var guest := _machine()
	var floor_node: Node3D = guest.get_node("../Ground")
	floor_node.position.y = 30
	var stray := body("Stray", null, {}, guest.get_parent())
	_connect(guest)
	_play_until(_is_over)
	same(guest.confirmed_world.hash(), host.confirmed_world.hash())
	same([guest.state.get_int("presses.0"), guest.players, stray.visible], [3, PackedInt32Array([1]), false])
	near(floor_node.global_position.y, -0.5)
	near(guest.node_of(guest.world.find("Extra")).global_position, Vector3(0, 9, 0))


func test_a_late_joiner_mirrors_scaled_and_instanced_scenes_on_a_trimesh() -> void:
	var host := _machine()
	_build_yard(host.get_parent())
	_connect(host)
	_play_until(func() -> bool: return host.tick > 100)
	var guest := _machine()
	_build_yard(guest.get_parent())
	_connect(guest)
	_play_until(_is_over)
	same(guest.confirmed_world.hash(), host.confirmed_world.hash())
	for game in _games:
		# The yard is twice its size, and 40 m up. So each wheel's radius is 0.7 m, and 420 N·m on two push at 1 m/s².
		var wheel: Node3D = game.get_node("../Yard/Car/Wheel0")
		near(wheel.global_position.y, 40.7, 0.02)
		near(wheel.global_basis.get_scale(), Vector3(2, 2, 2))
		near(game.world.velocity(game.id_of(wheel)).x(), TICKS / 60.0, 0.2)
		for side: int in [-1, 1]:
			# Its hinge lets it fall by 30°, on an arm of 2 m.
			var flap: Node3D = game.get_node("../Yard/Gate%d/Flap" % side)
			near(flap.global_position, Vector3(0, 45, -side * (10 + sqrt(3.0))), 0.02)
			near(flap.global_basis.determinant(), 8 * side)


func test_a_lobby_waits_for_everyone_and_a_new_round_starts_afresh() -> void:
	var host := _machine({"players_to_start": 2})
	var guest := _machine({"starts_ready": false, "player_name": "Ada"})
	_connect(host)
	_connect(guest)
	_play_until(func() -> bool: return guest.phase == LockjointSession.Phase.LOBBY)
	guest.choose([7])
	_play_until(func() -> bool: return _ends[0].frame > 120)
	same(
		[host.phase, host.lobby[1].name, host.lobby[1].choice],
		[LockjointSession.Phase.LOBBY, "Ada", PackedByteArray([7])]
	)
	guest.set_ready(true)
	_play_until(func() -> bool: return guest.tick > 100)
	var dropped := guest.node_of(guest.world.find("Ball"))
	host.next_round()
	_play_until(func() -> bool: return guest.tick < 10)
	check(dropped.is_queued_for_deletion())
	same(guest.state.get_int("presses.1"), 0)
	var puck: Node3D = guest.get_node("../Puck")
	check(puck.visible)
	near(puck.global_position.x, 0)
	host.finish()
	_play_until(_is_over)
	check(guest.tick < TICKS)


func test_a_guest_with_other_rules_is_told_so() -> void:
	_connect(_machine())
	var guest := _machine()
	guest.rules.rules_version = 2
	var endings := heard(guest.ended)
	_connect(guest)
	_play_until(func() -> bool: return not endings.is_empty())
	says(endings, "version")
	logged("version")


func test_a_multiplayer_peer_carries_a_session() -> void:
	var server := ENetMultiplayerPeer.new()
	var client := ENetMultiplayerPeer.new()
	server.set_bind_ip("127.0.0.1")
	same(server.create_server(0), OK)
	same(client.create_client("127.0.0.1", server.host.get_local_port()), OK)
	for link: MultiplayerPeer in [server, client]:
		var game := _machine({"players_to_start": 2})
		check(game.start_over(LockjointPeerTransport.new(link), link == server))
	_play_until(_is_over)
	same(_games[1].confirmed_world.hash(), _games[0].confirmed_world.hash())
	same(_games[0].state.get_int("presses.1"), 3)


func _machine(settings := {}) -> LockjointSession:
	var level := add(Node3D.new())
	ground(level)
	body("Puck", box(), {"kind": LockjointBody3D.Kind.KINEMATIC, "position": Vector3(0, 5, -9)}, level)
	var rules := Scripted.new(_rules)
	rules.on_input = func(player: int, tick: int) -> PackedByteArray: return [int(tick - 9 * player in [50, 90, 130])]
	_games.append(session(rules, settings.merged({"ticks": TICKS, "input_delay": 0}), level))
	return _games[-1]


func _build_yard(level: Node) -> void:
	var frame := {"position": Vector3(0, 40, 0), "rotation_degrees": Vector3(0, 90, 0), "scale": Vector3(2, 2, 2)}
	var yard := add(Node3D.new(), frame.merged({"name": "Yard"}), level)
	var plane := PlaneMesh.new()
	plane.size = Vector2(30, 30)
	plane.subdivide_depth = 9
	add(CollisionShape3D.new(), {"shape": plane.create_trimesh_shape()}, add(StaticBody3D.new(), {}, yard))
	car({"controls/torque": 420}, yard)
	var post := body("Post", box(0.1, 0.1, 0.1), {}, add(Node3D.new()))
	var flap := body("Flap", box(1, 0.1, 1), {"position": Vector3.RIGHT}, post)
	var hinge := {"position": Vector3.LEFT, "rotation_degrees": Vector3(90, 0, 0), "min": -30, "max": 10, "to": post}
	add(LockjointJoint3D.new(), hinge, flap)
	for part in post.find_children("*", "", true, false):
		part.owner = post
	var gate := PackedScene.new()
	gate.pack(post)
	for side: int in [-1, 1]:
		var place := {"name": "Gate%d" % side, "position": Vector3(5 * side, 3, 0), "scale": Vector3(side, 1, 1)}
		add(gate.instantiate(), place, yard)


## The first is the host.
func _connect(game: LockjointSession) -> void:
	_ends.append(_ends[0].connect_guest() if _ends else LossyTransport.new())
	check(game.start_over(_ends[-1], _ends.size() == 1))


## A guess repeats the last input, so a press that a machine hears of late is also guessed to go on.
func _rules(world: LockjointWorld, state: LockjointValues, tick: LockjointTick) -> void:
	var is_pushed := false
	for player in tick.players():
		if tick.input(player, 1)[0]:
			var presses := state.get_int("presses.%d" % player)
			state.set_value("presses.%d" % player, presses + 1)
			tick.emit("press", 100 * player + presses)
			var dropped := {"name": "Ball", "kind": "dynamic", "position": [2 * presses, 2, 2 * player]}
			world.spawn(LockjointShape.sphere("0.5"), dropped, player)
			is_pushed = is_pushed or player == 1
	world.set_properties(world.find("Puck"), {"velocity": [30 if is_pushed else 0, 0, 0]})


## The firings of one signal that the other did not take back. A wrong guess has caused some that it did.
func _net(signals: Dictionary, giving: String, taking: String) -> Array[Array]:
	var left: Array[Array] = signals[giving]
	var taken: Array[Array] = signals[taking]
	check(not taken.is_empty())
	for arguments in taken:
		check(arguments in left)
		left.erase(arguments)
	return left


func _is_over() -> bool:
	return _games.all(func(game: LockjointSession) -> bool: return game.phase == LockjointSession.Phase.ENDED)


func _play_until(is_done: Callable) -> void:
	for frame in 10 * TICKS:
		if is_done.call():
			return
		for end in _ends:
			end.frame += 1
		for game in _games:
			game.advance(FRAME)
	push_error("the sessions never got there")
