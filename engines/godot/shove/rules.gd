extends LockjointRules
## Shove: each player rolls a pawn about, and scores by hitting the ball.

## An input is one byte: this bit, and a heading in steps of 3°.
const JUMP := 128
## The one command's one byte.
const SERVE := 1

## The tick in which this machine alone gives player 0 a point.
var plant := -1


func _init() -> void:
	game_id = "shove"


func _read_input(player: int, tick: int) -> PackedByteArray:
	@warning_ignore("integer_division")
	var heading := (tick / 20 * 7 + player * 13 + 10) % 120
	return [heading | (JUMP if tick % 50 == 25 else 0)]


func _tick(world: LockjointWorld, state: LockjointValues, tick: LockjointTick) -> void:
	var ball := state.get_id("ball")
	for player in tick.joined():
		var at := FxVec3.of(2 * (player % 4) - 3, 1, -2)
		var pawn := {"name": "pawn", "kind": "dynamic", "mass": 80, "position": at}
		state.set_id("pawn.%d" % player, world.spawn(LockjointShape.sphere("0.5"), pawn, player))
		state.set_value("score.%d" % player, 0)
		state.set_value("distance.%d" % player, Fx.of(0))
	for player in tick.left():
		world.remove(state.get_id("pawn.%d" % player))
		state.erase("pawn.%d" % player)
	for player in tick.players():
		var pawn := state.get_id("pawn.%d" % player)
		var input := tick.input(player, 1)[0]
		var velocity := world.velocity(pawn)
		var heading := Fx.of((input & ~JUMP) * 3).to_radians()
		var push := FxVec3.of(heading.cos(), 0, heading.sin()).mul(900)
		world.apply_force(pawn, push.sub(velocity.mul(120)))
		if input & JUMP and world.cast_ray(world.position(pawn), [0, -1, 0], "0.625", {"except": pawn}):
			world.apply_impulse(pawn, [0, 300, 0])
			tick.emit("jump", player)
		var key := "distance.%d" % player
		state.set_value(key, state.get_number(key).add(velocity.length().div(60)))
		for touch in tick.touches():
			if touch.kind == LockjointTouch.BEGAN and touch.other(pawn) == ball:
				_score(state, player)
	for _command in tick.commands():
		world.set_properties(ball, {"position": [0, 3, 0]})
		world.set_properties(ball, {"velocity": [0, 0, 0]})
	if tick.number() == plant:
		_score(state, 0)


func _guess(last: PackedByteArray) -> PackedByteArray:
	return PackedByteArray([last[0] & ~JUMP]) if last else last


func _veto(
	_world: LockjointWorld, _state: LockjointValues, _config: LockjointValues, _player: int, command: PackedByteArray
) -> String:
	return "" if command == PackedByteArray([SERVE]) else "no such command"


func _score(state: LockjointValues, player: int) -> void:
	state.set_value("score.%d" % player, state.get_int("score.%d" % player) + 1)
