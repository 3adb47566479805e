extends SceneTree
## Plays the demo over loopback, and prints how it ended. Its arguments are `host`, `join` or `spectate`, and the file
## in which the host leaves its invite.

const Rules := preload("res://rules.gd")

var _session: LockjointSession
var _has_thrown := false


func _initialize() -> void:
	Engine.max_fps = 120
	var words := OS.get_cmdline_user_args()
	var yard: PackedScene = load("res://yard.tscn")
	var level := yard.instantiate()
	level.get_node("Hud").free()
	root.add_child(level)
	await process_frame
	_session = level.get_node("Session")
	_session.ended.connect(_end)
	if words[0] == "host":
		# It waits for the spectator too, whose arrival the test marks with a file.
		_session.starts_ready = false
		_session.players_to_start = 2
		_session.ticks = 180
		_session.start(LockjointSession.Mode.HOST, "127.0.0.1:0")
		_write(words[1], _session.invite)
		await _read(words[1] + ".seen")
		_session.set_ready(true)
	elif words[0] == "join":
		_session.start(LockjointSession.Mode.JOIN, await _read(words[1]))
		Input.action_press("ui_left")
	else:
		_session.start(LockjointSession.Mode.SPECTATE, await _read(words[1]))
		while _session.world == null:
			await process_frame
		_write(words[1] + ".seen", "seen")


func _process(_delta: float) -> bool:
	if _session and _session.tick > 10 and _session.players and not _has_thrown:
		_has_thrown = true
		_session.send_command([Rules.Command.THROW])
	return false


func _write(path: String, line: String) -> void:
	var file := FileAccess.open(path, FileAccess.WRITE)
	file.store_line(line)
	file.close()


func _read(path: String) -> String:
	while not FileAccess.file_exists(path) or not FileAccess.get_file_as_string(path).ends_with("\n"):
		await process_frame
	return FileAccess.get_file_as_string(path).strip_edges()


func _end(error: String) -> void:
	var world := _session.confirmed_world
	var thrown := world.find_all("Ball").size() + _session.state.get_int("goals")
	var counts := [world.find_all("Hero").size(), thrown, _session.statistics.repairs]
	print("hash %s" % world.hash(), ", heroes %d, balls %d, repairs %d" % counts)
	quit(1 if error else 0)
