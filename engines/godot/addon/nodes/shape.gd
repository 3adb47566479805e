@tool
class_name LockjointShape3D
extends LockjointNode3D
## A part of the body above it, which may have a material of its own.

## A box, sphere, capsule, cylinder, convex polygon, concave polygon or height map.
@export var shape: Shape3D:
	set(value):
		if shape:
			shape.changed.disconnect(_redraw)
		shape = value
		if shape:
			shape.changed.connect(_redraw)
		_redraw()


func _add_rows(rows: Rows) -> void:
	rows.add(Lockjoint.properties("material"))
