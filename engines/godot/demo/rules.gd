extends LockjointRules
## The yard's rules: walk about, throw balls and drive the car. A ball in the goal scores.

enum Command { THROW, DRIVE }

const JUMP := 1
## Nothing that is thrown lasts longer, in ticks.
const BALL_LIFE := 600


func _setup(world: LockjointWorld, state: LockjointValues, _config: LockjointValues) -> void:
	state.set_id("car", world.find("Car"))
	state.set_id("goal", world.find("Goal"))
	state.set_value("driver", -1)


## Two signed bytes of direction, and one of buttons.
func _read_input(_player: int, _tick_number: int) -> PackedByteArray:
	var stick := Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down") * 100.0
	return [roundi(stick.x), roundi(stick.y), JUMP if Input.is_action_pressed("ui_accept") else 0]


func _tick(world: LockjointWorld, state: LockjointValues, tick: LockjointTick) -> void:
	for player in tick.joined():
		var hero := {"name": "Hero", "character": {}, "position": [player % 8 - 2, 1, 5]}
		var id := world.spawn(LockjointShape.capsule("0.3", "1.8"), hero, player)
		state.set_id("hero.%d" % player, id)
	for command in tick.commands():
		_obey(world, state, tick, command)
	for player in tick.left():
		world.remove(state.get_id("hero.%d" % player))
		state.erase("hero.%d" % player)
		if state.get_int("driver") == player:
			state.set_value("driver", -1)
	if state.get_int("driver") == -1:
		world.set_properties(state.get_id("car"), {"controls": {"brake": 500}})
	for player in tick.players():
		_steer(world, state, player, tick.input(player, 3))
	for touch in tick.touches():
		var other := touch.other(state.get_id("goal"))
		if touch.kind == LockjointTouch.ENTERED and world.has(other) and world.name_of(other) == "Ball":
			state.set_value("goals", state.get_int("goals") + 1)
			tick.emit("goal", world.position(other))
			world.remove(other)
	for ball in world.find_all("Ball"):
		if Fx.of(world.data(ball, "thrown")).add(BALL_LIFE).less_than(tick.number()):
			world.remove(ball)


func _veto(
	_world: LockjointWorld, state: LockjointValues, _config: LockjointValues, player: int, command: PackedByteArray
) -> String:
	if command.size() != 1 or command[0] not in Command.values():
		return "There is no such command."
	if command[0] == Command.DRIVE and state.get_int("driver") not in [-1, player]:
		return "Somebody else is driving."
	return ""


func _obey(world: LockjointWorld, state: LockjointValues, tick: LockjointTick, command: LockjointCommand) -> void:
	var player := command.player
	if command.bytes[0] == Command.DRIVE:
		state.set_value("driver", -1 if state.get_int("driver") == player else player)
		return
	var hero := state.get_id("hero.%d" % player)
	var ball := {
		"name": "Ball",
		"kind": "dynamic",
		"mass": 8,
		"restitution": "0.5",
		"position": world.position(hero).add([0, "0.5", "-0.7"]),
		"velocity": world.velocity(hero).add([0, 3, -12]),
		"data": {"thrown": tick.number()},
	}
	world.spawn(LockjointShape.sphere("0.25"), ball, player)


func _steer(world: LockjointWorld, state: LockjointValues, player: int, input: PackedByteArray) -> void:
	var x := Fx.ratio(input.decode_s8(0), 100)
	var z := Fx.ratio(input.decode_s8(1), 100)
	var controls := {"walk": FxVec3.of(x, 0, z).mul(5), "jump": 5 if input[2] & JUMP else 0}
	if state.get_int("driver") == player:
		controls = {}
		var car := {"torque": z.mul(-500), "steer": x.mul(-30), "brake": 2000 * (input[2] & JUMP)}
		world.set_properties(state.get_id("car"), {"controls": car})
	world.set_properties(state.get_id("hero.%d" % player), {"controls": controls})
