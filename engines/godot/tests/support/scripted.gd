extends LockjointRules
## Rules that call what a test gives them.

var on_setup: Callable
var on_input: Callable
var on_tick: Callable
var on_guess: Callable
var on_veto: Callable


func _init(tick := Callable()) -> void:
	on_tick = tick


func _setup(world: LockjointWorld, state: LockjointValues, config: LockjointValues) -> void:
	if on_setup:
		on_setup.call(world, state, config)


func _read_input(player: int, tick: int) -> PackedByteArray:
	return on_input.call(player, tick) if on_input else PackedByteArray()


func _tick(world: LockjointWorld, state: LockjointValues, tick: LockjointTick) -> void:
	if on_tick:
		on_tick.call(world, state, tick)


func _guess(last: PackedByteArray) -> PackedByteArray:
	return on_guess.call() if on_guess else last


func _veto(
	_world: LockjointWorld, _state: LockjointValues, _config: LockjointValues, _player: int, command: PackedByteArray
) -> String:
	return on_veto.call(command) if on_veto else ""
