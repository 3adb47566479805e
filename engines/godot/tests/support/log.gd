extends Logger
## Keeps every error and warning, with the lines that led to it.

var errors: Array[String] = []


func _log_error(
	_function: String,
	file: String,
	line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	_error_type: int,
	backtraces: Array[ScriptBacktrace]
) -> void:
	var places := PackedStringArray(["%s:%d" % [file, line]])
	for backtrace in backtraces:
		for at in mini(backtrace.get_frame_count(), 3):
			places.append("%s:%d" % [backtrace.get_frame_file(at).get_file(), backtrace.get_frame_line(at)])
	errors.append("%s %s (%s)" % [code, rationale, ", ".join(places)])
