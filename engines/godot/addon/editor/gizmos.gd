@tool
extends EditorNode3DGizmoPlugin
## Draws shapes, characters, wheels, and joints with their limits, from the simulation's own lines.

const Preview := preload("../level/preview.gd")


func _init() -> void:
	create_material("shape", Color.SPRING_GREEN, false, true)
	create_material("joint", Color.ORANGE, false, true)


func _get_gizmo_name() -> String:
	return "Lockjoint"


func _has_gizmo(node: Node3D) -> bool:
	return node is LockjointNode3D


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	gizmo.clear()
	var node := gizmo.get_node_3d()
	var lines := Preview.lines(node)
	if lines:
		gizmo.add_lines(lines, get_material("joint" if node is LockjointJoint3D else "shape", gizmo))
		gizmo.add_collision_segments(lines)
