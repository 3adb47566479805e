@tool
extends EditorPlugin
## With the argument `gizmos`, it opens the demo in the editor, counts the nodes that have gizmos, and quits.


func _enter_tree() -> void:
	if "gizmos" not in OS.get_cmdline_user_args():
		return
	while EditorInterface.get_edited_scene_root() == null:
		await get_tree().process_frame
	await get_tree().process_frame
	var kinds := {}
	for node in EditorInterface.get_edited_scene_root().find_children("*", "Node3D"):
		var own := node as LockjointNode3D
		if own and own.get_gizmos():
			var script: Script = own.get_script()
			kinds[script.get_global_name()] = true
		if own and own._get_configuration_warnings():
			push_error(own._get_configuration_warnings())
	print("gizmos for %d kinds of node" % kinds.size())
	get_tree().quit()
