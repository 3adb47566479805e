extends SceneTree
## Plays Shove as `shove join` does. Its arguments are INVITE REPLAY [PLANT].

const Rules := preload("rules.gd")

var _session := LockjointSession.new()
var _has_served := false


func _initialize() -> void:
	Engine.max_fps = 250
	var rules := Rules.new()
	_session.rules = rules
	_session.add_child(rules)
	_session.ended.connect(_end)
	root.add_child(_session)
	await process_frame

	var words := OS.get_cmdline_user_args()
	if words.size() not in [2, 3] or words.size() == 3 and not words[2].is_valid_int():
		_end("expected INVITE REPLAY [PLANT]")
		return
	rules.plant = words[2].to_int() if words.size() == 3 else -1
	_session.record_to = words[1]
	if not _session.start(LockjointSession.Mode.JOIN, words[0]):
		quit(1)


func _process(_delta: float) -> bool:
	if not _has_served and _session.tick >= 100 and _session.phase == LockjointSession.Phase.PLAYING:
		_has_served = true
		_session.send_command([Rules.SERVE])
	return false


func _end(error: String) -> void:
	if error:
		printerr(error)
	else:
		print("hash %s\nrepairs %d" % [_session.confirmed_world.hash(), _session.statistics.repairs])
	quit(1 if error else 0)
