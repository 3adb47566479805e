@tool
extends EditorPlugin
## Adds the gizmos. The nodes themselves need no plugin.

const Gizmos := preload("gizmos.gd")

var _gizmos := Gizmos.new()


func _enter_tree() -> void:
	add_node_3d_gizmo_plugin(_gizmos)


func _exit_tree() -> void:
	remove_node_3d_gizmo_plugin(_gizmos)
