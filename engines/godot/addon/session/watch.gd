extends Logger
## Notices errors in a game's code. Godot only logs a script's error, and its caller hears nothing.

var _is_on := false
var _only_in_ticks := false
var _fault := ""


## Calls [param action], and returns the first error in it with its place, or "".
func during(action: Callable, only_in_ticks := false) -> String:
	var outer := [_is_on, _only_in_ticks, _fault]
	_is_on = true
	_only_in_ticks = only_in_ticks
	_fault = ""
	action.call()
	var fault := _fault
	_is_on = outer[0]
	_only_in_ticks = outer[1]
	_fault = outer[2]
	return fault


func _log_error(
	_function: String,
	file: String,
	line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	error_type: int,
	backtraces: Array[ScriptBacktrace]
) -> void:
	if OS.get_thread_caller_id() != OS.get_main_thread_id() or error_type == ERROR_TYPE_WARNING:
		return
	var tick := Lockjoint.running_tick()
	if not _is_on or _fault or _only_in_ticks and tick < 0:
		return
	var place := "%s:%d" % [file, line]
	for backtrace in backtraces:
		if not backtrace.is_empty():
			place = "%s:%d" % [backtrace.get_frame_file(0), backtrace.get_frame_line(0)]
	_fault = "%s%s: %s" % ["tick %d, " % tick if tick >= 0 else "", place, rationale if rationale else code]
