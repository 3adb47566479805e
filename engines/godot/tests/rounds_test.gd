extends "support/case.gd"
## New rounds and ends, alone and after a change of host.

## The config's `laps` that each call of `_setup` found.
var _setups: Array[int] = []


func test_a_guest_that_takes_over_starts_rounds_from_its_own_level() -> void:
	var host := _machine(3)
	var heir := _machine(9)
	var broken := _machine(9)
	body("Bad", null, {}, broken.get_parent())
	check(host.start(LockjointSession.Mode.HOST, "127.0.0.1:0"))
	for guest: LockjointSession in [heir, broken]:
		check(guest.start(LockjointSession.Mode.JOIN, host.invite))
		_play_until([host, heir, broken], func() -> bool: return guest.tick > 30)
	heir.next_round()
	_play_until([host, heir, broken], func() -> bool: return heir.tick > 90)
	logged("only the host")
	host.stop()
	_play_until([heir, broken], func() -> bool: return heir.tick > 150)
	same(_setups, [0])

	for again in 2:
		heir.next_round()
		_play_until([heir, broken], func() -> bool: return broken.tick < 10)
		_play_until([heir, broken], func() -> bool: return broken.tick > 20)
		var puck: Node3D = broken.get_node("../Puck")
		near(puck.global_position.x, broken.tick / 10.0, 0.3)
		same([_setups, broken.state.get_int("left"), broken.config.get_int("laps")], [[0, 3], 3, 3])

	var endings := heard(heir.ended)
	heir.finish()
	_play_until([heir, broken], func() -> bool: return not endings.is_empty())


func test_alone_a_new_round_starts_afresh_and_the_session_ends_once() -> void:
	for mode: LockjointSession.Mode in [LockjointSession.Mode.ALONE, LockjointSession.Mode.SYNC_TEST]:
		var game := _machine(3)
		var endings := heard(game.ended)
		check(game.start(mode))
		play([game], 30)
		game.next_round()
		_play_until([game], func() -> bool: return game.tick < 10)
		play([game], 20)
		near(game.node_of(game.world.find("Puck")).global_position.x, 2, 0.3)
		game.finish()
		_play_until([game], func() -> bool: return not endings.is_empty())
		game.ticks = 15
		check(game.start(mode))
		_play_until([game], func() -> bool: return endings.size() > 1)
		same([endings, game.tick], [[[""], [""]], 15])


func test_a_command_that_a_round_or_the_session_outruns_is_still_settled() -> void:
	for mode: LockjointSession.Mode in [LockjointSession.Mode.ALONE, LockjointSession.Mode.SYNC_TEST]:
		var game := _machine(3)
		var settled := heard(game.command_settled)
		var tickets: Array[int] = []
		check(game.start(mode))
		for cut: Callable in [game.next_round, game.finish]:
			play([game], 20)
			tickets.append(game.send_command([1]))
			cut.call()
			tickets.append(game.send_command([2]))
			for frame in 60:
				game.advance(FRAME)
		settled.sort()
		same(settled.map(func(arguments: Array) -> int: return arguments[0]), tickets)


func test_an_error_in_the_last_tick_ends_the_session_once() -> void:
	var rules := Scripted.new(
		func(world: LockjointWorld, _state: LockjointValues, tick: LockjointTick) -> void:
			if tick.number() == 4:
				world.remove(99)
	)
	var game := session(rules, {"ticks": 5})
	var endings := heard(game.ended)
	check(game.start())
	game.advance(0.25)
	same(endings.size(), 1)
	says(endings, "99")
	logged("99")


## Its puck flies along X at 6 m/s.
func _machine(laps: int) -> LockjointSession:
	var level := add(Node3D.new())
	body("Puck", box(), {"kind": DYNAMIC, "gravity_scale": 0, "velocity": Vector3(6, 0, 0)}, level)
	var rules := Scripted.new()
	rules.on_setup = func(_world: LockjointWorld, state: LockjointValues, config: LockjointValues) -> void:
		_setups.append(config.get_int("laps"))
		if not config.has("laps"):
			config.set_value("laps", laps)
		state.set_value("left", config.get_int("laps"))
	return session(rules, {"countdown": 0.1}, level)


func _play_until(games: Array[LockjointSession], is_done: Callable) -> void:
	for frame in 1000:
		if is_done.call():
			return
		for game in games:
			if game.phase != LockjointSession.Phase.STOPPED:
				game.advance(FRAME)
	push_error("the sessions never got there")
