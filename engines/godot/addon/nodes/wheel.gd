@tool
class_name LockjointWheel3D
extends LockjointNode3D
## A wheel of the [LockjointVehicle3D] above it. Put it where its spring is fully extended.
##
## In a session it rises, steers and rolls, and takes the meshes under it along.


func _add_rows(rows: Rows) -> void:
	rows.add(Lockjoint.properties("wheel"), "", ["position"])
