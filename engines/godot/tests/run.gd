extends SceneTree
## Runs each `test_` method of each `_test.gd` file, or those whose names hold the argument.
## A test fails if Godot logs an error or a warning that the test does not expect.

const Case := preload("support/case.gd")
const Log := preload("support/log.gd")

var _log := Log.new()
var _passed := 0
var _failed := 0


func _initialize() -> void:
	OS.add_logger(_log)
	await process_frame
	_type_check("res://")
	_judge("every script passes the strict type check")
	var is_typed := _failed == 0
	for file in DirAccess.get_files_at("res://tests"):
		if file.ends_with("_test.gd") and is_typed:
			await _run(file, "".join(OS.get_cmdline_user_args()))
	OS.remove_logger(_log)
	print("%d passed, %d failed" % [_passed, _failed])
	quit(0 if _failed == 0 and _passed > 1 else 1)


func _type_check(folder: String) -> void:
	for file in DirAccess.get_files_at(folder):
		if file.ends_with(".gd"):
			load(folder.path_join(file))
	for within in DirAccess.get_directories_at(folder):
		_type_check(folder.path_join(within))


func _run(file: String, wanted: String) -> void:
	var script: GDScript = load("res://tests".path_join(file))
	for method in script.get_script_method_list():
		var name: String = method.name
		if name.begins_with("test_") and (wanted.is_empty() or wanted in file + name):
			var case: Case = script.new()
			case.name = "Level"
			case.errors = _log.errors
			root.add_child(case)
			await case.call(name)
			case.free()
			await process_frame
			_judge(name.trim_prefix("test_").replace("_", " "))


func _judge(what: String) -> void:
	if _log.errors.is_empty():
		_passed += 1
	else:
		_failed += 1
		print("FAILED: %s\n    %s" % [what, "\n    ".join(_log.errors.slice(0, 100))])
	_log.errors.clear()
