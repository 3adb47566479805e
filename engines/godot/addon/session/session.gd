@tool
class_name LockjointSession
extends LockjointSessionSettings
## Runs a game, alone or over a network, and has the level's nodes mirror its world.
##
## Each signal fires once, however often its tick is played, and after the frame's nodes are placed.

# Most are emitted by name, from what a frame reports.
@warning_ignore_start("unused_signal")
## The session got further.
signal phase_changed(phase: Phase)
## A touch began, as soon as that is predicted, or ended, once that is certain.
signal touched(touch: LockjointTouch)
## The rules called [method LockjointTick.emit].
signal effect(name: String, value: Variant)
## An effect came of a wrong guess, and did not happen.
signal effect_cancelled(name: String, value: Variant)
## An object has a node: one of the level's, or a new one.
signal object_spawned(id: int, node: Node3D)
## An object is gone for good. Its node is hidden, and unless it is the level's will be freed.
signal object_removed(id: int, node: Node3D)
## A command that [method send_command] gave this ticket for took effect, or was refused and why.
signal command_settled(ticket: int, refusal: String)
## A machine's game went wrong, and has been put right. The report names what differed.
signal desynced(report: String)
## There was an error within a tick. The message has its tick, file and line.
signal rules_failed(message: String)
## The session is over, and why if it was cut short.
signal ended(error: String)
@warning_ignore_restore("unused_signal")

## What kind of session to run, and what [method start] takes as its target.
enum Mode {
	ALONE,  ## One machine.
	SYNC_TEST,  ## One machine, on which rules that would desync over a network do so.
	HOST,  ## Hosts on an address, by default "0.0.0.0:0".
	HOST_VIA,  ## Hosts from behind a router, through the server that a key is for.
	JOIN,  ## Plays in the session that an invite leads to.
	SPECTATE,  ## Watches it.
	ROOM,  ## Plays in a server's room. The first to arrive opens it with their level.
	REPLAY,  ## Plays a recorded file.
}
## How far a session has got.
enum Phase { CONNECTING, LOBBY, PLAYING, INTERRUPTED, ENDED, STOPPED }

const GodotBodies := preload("../level/godot_bodies.gd")
const Mirror := preload("mirror.gd")
const Site := preload("../level/site.gd")
const Watch := preload("watch.gd")

## Whether it plays a frame in each of Godot's. If not, call [method advance].
var is_automatic := true
## Why [method start] last failed.
var start_error := ""
## How far it has got.
var phase: Phase:
	get:
		return _read("phase", Phase.STOPPED)
## The world as predicted, to read. It is null until it has arrived.
var world: LockjointWorld:
	get:
		return _read("world")
## The newest world that will not be rolled back, or null.
var confirmed_world: LockjointWorld:
	get:
		return _read("confirmed_world")
## The state that goes with [member world], to read.
var state: LockjointValues:
	get:
		return _read("state", LockjointValues.new())
## What the host chose in [code]_setup[/code], to read.
var config: LockjointValues:
	get:
		return _read("config", LockjointValues.new())
## That of [member world].
var tick: int:
	get:
		return _read("tick", 0)
## This machine's players.
var players: PackedInt32Array:
	get:
		return _read("players", PackedInt32Array())
## What others need to join, while this machine hosts.
var invite: String:
	get:
		return _read("invite", "")
## For each seat a Dictionary of its player, name, is_present, is_ready and choice.
var lobby: Array:
	get:
		return _read("lobby", [])
## Its input_delay, stalls, rollbacks, deepest_rollback, late_inputs, repairs, bytes_sent,
## bytes_received, loss_percent, and round_trip and jitter in seconds.
var statistics: Dictionary:
	get:
		return _read("statistics", {})
## A replay's first and last ticks.
var replay_ticks: PackedInt64Array:
	get:
		return _read("replay_ticks", PackedInt64Array())

var _driver: LockjointDriver
var _transport: LockjointTransport
var _mirror: Mirror
var _status := {}
var _watch := Watch.new()
## Spawned nodes go under it. It is internal, so that no level takes them for its own.
var _spawned: Node
## A guest's own level, which waits for the first round that it starts as the host.
var _spare_level: LockjointWorld
## Why it has none.
var _spare_fault := ""
## The first error within the last frame's ticks.
var _fault := ""
var _is_networked := false
var _is_in_frame := false
var _stops_after_frame := false
var _told_phase := Phase.STOPPED
var _last_frame := 0


func _notification(what: int) -> void:
	if Engine.is_editor_hint():
		return
	if what == NOTIFICATION_READY:
		# Other machines do not wait while this one's tree is paused.
		process_mode = Node.PROCESS_MODE_ALWAYS
		set_process(true)
		for node in Site.descend(_level()):
			GodotBodies.hold(node)
	elif what == NOTIFICATION_PROCESS and _driver and is_automatic:
		var before := _last_frame
		_last_frame = Time.get_ticks_usec()
		if _is_networked:
			advance((_last_frame - before) / 1e6)
		elif not get_tree().paused:
			advance(get_process_delta_time())
	elif what == NOTIFICATION_EXIT_TREE:
		stop()


## Starts a session, in place of any other. If it cannot, it logs an error and returns false.
func start(mode := Mode.ALONE, target := "") -> bool:
	var words := PackedStringArray([str(Mode.find_key(mode)).to_lower().replace("_", "-")])
	if target or mode not in [Mode.ALONE, Mode.SYNC_TEST, Mode.HOST]:
		words.append(target)
	return _start(words, null)


## Starts as the words after [code]--[/code] on the command line say: none, "sync-test",
## "host [ADDRESS]", "host-via KEY", "join INVITE", "spectate INVITE", "room INVITE" or "replay FILE".
func start_from_command_line() -> bool:
	var words := OS.get_cmdline_user_args()
	return _start(words if words else PackedStringArray(["alone"]), null)


## Hosts or joins over a transport of the game's own, such as a [LockjointPeerTransport].
func start_over(transport: LockjointTransport, is_host: bool) -> bool:
	if transport == null:
		return _fail("the transport is null")
	return _start(["host" if is_host else "join"], transport)


## Leaves, finishes any replay, and puts the level's nodes back. Within a frame, it waits for its end.
func stop() -> void:
	_stops_after_frame = _is_in_frame
	if _driver == null or _is_in_frame:
		return
	var driver := _driver
	_driver = null
	driver.close()
	OS.remove_logger(_watch)
	_mirror.clear()
	_mirror = null
	_transport = null
	_spare_level = null
	_spare_fault = ""
	_status = {}
	_tell_phase()


## Plays a frame that took this long.
func advance(seconds: float) -> void:
	if not _is_running():
		return
	if _is_in_frame:
		Lockjoint.refuse("the session is in the middle of a frame")
		return
	var driver := _driver
	var signals := _play(seconds)
	var fault := _fault
	if fault and stops_on_error:
		signals.assign(signals.filter(func(words: Array) -> bool: return words[0] != "ended"))
	_tell_phase()
	_emit(signals, driver)
	if _driver == driver:
		var confirmed_tick: int = _status.confirmed_tick
		_emit(_mirror.settle(confirmed_tick, phase == Phase.ENDED), driver)
	if fault:
		rules_failed.emit(fault)
	if _driver == driver and (_stops_after_frame or fault and stops_on_error):
		stop()
		if fault:
			ended.emit(fault)


## An object's node, or null.
func node_of(id: int) -> Node3D:
	return _mirror.node_of(id) if _mirror else null


## The object that a node, or the nearest above it, mirrors. It is 0 if there is none.
func id_of(node: Node) -> int:
	return _mirror.id_of(node) if _mirror else 0


## Sends a command, by default from this machine's first player. See [signal command_settled].
func send_command(bytes: PackedByteArray, player := -1) -> int:
	return _driver.send_command(bytes, player) if _is_running() else 0


## Sets a choice in the lobby, once this machine has [member players].
## The rules get it as a command when the player joins.
func choose(bytes: PackedByteArray, player := -1) -> void:
	if _is_running():
		_driver.choose(bytes, player)


## Says whether this machine's players are ready.
func set_ready(is_ready: bool) -> void:
	if _is_running():
		_driver.set_ready(is_ready)


## On the host or alone, ends the session for everyone.
func finish() -> void:
	if _is_running():
		_driver.finish()


## On the host or alone, takes everyone to a new round, which starts as the first did.
## A guest that has taken over as the host starts it from its own level and [code]_setup[/code].
func next_round() -> void:
	if not _is_running():
		return
	var driver := _driver
	if _spare_level and _status.is_host and Lockjoint.running_tick() < 0:
		_spare_fault = Lockjoint.attempt(_set_up_spare.bind(driver))
	if _spare_fault and _status.is_host:
		Lockjoint.refuse("this machine cannot start a round: " + _spare_fault)
	else:
		driver.next_round()


## Has the next frame of a replay start from a tick. No effect on the way fires, and only the touches that differ.
func seek(to_tick: int) -> void:
	if _is_running():
		_driver.seek(to_tick)


## Sets how many times as fast a replay plays, from 0, which pauses, to 64.
func set_replay_speed(speed: float) -> void:
	if _is_running():
		_driver.set_speed(speed)


func _start(words: PackedStringArray, transport: LockjointTransport) -> bool:
	if _is_in_frame or not is_inside_tree():
		return _fail("a session starts only within the scene tree, and not from its own rules")
	stop()
	if _spawned == null:
		_spawned = Node.new()
		_spawned.process_mode = Node.PROCESS_MODE_PAUSABLE
		add_child(_spawned, false, Node.INTERNAL_MODE_BACK)
	if rules == null:
		rules = LockjointRules.new()
		_spawned.add_child(rules)
	if words[0] == "replay" and words.size() == 2:
		words[1] = ProjectSettings.globalize_path(words[1])
	OS.add_logger(_watch)
	start_error = Lockjoint.attempt(_open.bind(words, transport))
	if start_error or _driver == null:
		OS.remove_logger(_watch)
		_driver = null
		return _fail(start_error)
	_transport = transport
	_is_networked = words[0] not in ["alone", "sync-test", "replay"]
	_mirror = Mirror.new(_level(), _spawned, scenes)
	_status = _driver.status()
	_last_frame = Time.get_ticks_usec()
	return true


func _open(words: PackedStringArray, transport: LockjointTransport) -> void:
	var first_world: LockjointWorld
	var first_state := LockjointValues.new()
	var chosen := LockjointValues.new()
	if words[0] not in ["join", "spectate", "replay"]:
		first_world = _bake()
		if first_world == null or not _set_up(first_world, first_state, chosen):
			return
	_driver = LockjointDriver.open(rules, words, transport, _options(), first_world, first_state, chosen)
	# The nodes are about to move. A fault in them is no reason not to play in the host's world.
	if _driver and words[0] == "join" and transport == null:
		_spare_fault = Lockjoint.attempt(func() -> void: _spare_level = _bake())


func _set_up(first_world: LockjointWorld, first_state: LockjointValues, chosen: LockjointValues) -> bool:
	var fault := _watch.during(rules._setup.bind(first_world, first_state, chosen))
	if fault:
		Lockjoint.refuse("`_setup` failed at " + fault)
	return fault.is_empty()


## The config lasts for the whole session, so [code]_setup[/code] gets a copy of it.
func _set_up_spare(driver: LockjointDriver) -> void:
	var first_world := _spare_level
	var first_state := LockjointValues.new()
	_spare_level = null
	if _set_up(first_world, first_state, config.duplicate()):
		driver.set_first(first_world, first_state)


## The game's code runs in here: its rules, and the [code]_ready[/code] of what is spawned.
func _play(seconds: float) -> Array[Array]:
	var signals: Array[Array] = []
	_is_in_frame = true
	var frame := {}
	_fault = _watch.during(func() -> void: frame.assign(_driver.update(seconds)), true)
	if frame:
		_status = _driver.status()
		signals = _mirror.update(frame, world, tick)
		var told: Array[Array] = frame.signals
		signals.append_array(told)
	_is_in_frame = false
	return signals


## A handler may stop the session, or start another, and then the rest are out of date.
func _emit(signals: Array[Array], driver: LockjointDriver) -> void:
	for words in signals:
		if _driver != driver:
			return
		if str(words[0]) in ["desynced", "ended"] and words[1]:
			push_warning("Lockjoint: %s" % words[1])
		callv(&"emit_signal", words)


## All of it differs between machines, so the rules must not depend on it.
func _read(key: String, otherwise: Variant = null) -> Variant:
	if Lockjoint.running_tick() >= 0:
		Lockjoint.refuse("the rules cannot read the session's `%s`; use only what `_tick` is given" % key)
	return _status.get(key, otherwise)


func _tell_phase() -> void:
	if phase != _told_phase:
		_told_phase = phase
		phase_changed.emit(phase)


func _is_running() -> bool:
	if _driver == null:
		Lockjoint.refuse("the session has not been started")
	return _driver != null


func _fail(reason: String) -> bool:
	start_error = reason
	Lockjoint.refuse(reason)
	return false
