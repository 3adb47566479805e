extends Label
## Starts the session, sends commands, and says how the game is going.

const Rules := preload("rules.gd")
const HELP := "Arrows walk, Space jumps, F throws, E drives, C copies the invite."

@export var session: LockjointSession

var _news := ""


func _ready() -> void:
	session.effect.connect(func(what: String, _where: Variant) -> void: _news = what + "!")
	session.command_settled.connect(func(_ticket: int, refusal: String) -> void: _news = refusal)
	session.ended.connect(func(error: String) -> void: _news = error)
	if not session.start_from_command_line():
		_news = session.start_error
	if session.invite:
		print("To join: godot -- join ", session.invite)


func _process(_delta: float) -> void:
	var phase := str(LockjointSession.Phase.find_key(session.phase)).capitalize()
	var figures := [session.state.get_int("goals"), session.tick, session.statistics.get("rollbacks", 0)]
	text = "%s\n%s. %s\n%s" % [HELP, phase, "Goals %d, tick %d, rollbacks %d" % figures, _news]


func _unhandled_key_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo() or session.phase != LockjointSession.Phase.PLAYING:
		return
	match (event as InputEventKey).physical_keycode:
		KEY_F:
			session.send_command([Rules.Command.THROW])
		KEY_E:
			session.send_command([Rules.Command.DRIVE])
		KEY_C:
			DisplayServer.clipboard_set(session.invite)
