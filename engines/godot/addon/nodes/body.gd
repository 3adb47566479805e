@tool
class_name LockjointBody3D
extends LockjointNode3D
## An object. Its shape is that of the [LockjointShape3D] nodes under it.

## What moves it.
enum Kind {
	STATIC,  ## Nothing but the rules.
	KINEMATIC,  ## Its own velocity. Nothing pushes it.
	DYNAMIC,  ## Gravity, contacts, joints and forces.
}

## What moves it. A body with a joint is always dynamic.
@export var kind := Kind.STATIC:
	set(value):
		kind = value
		_redraw()


func to_dictionary() -> Dictionary:
	return super().merged({"kind": str(Kind.find_key(kind)).to_lower()})


func _add_rows(rows: Rows) -> void:
	rows.add(Lockjoint.properties("object"), "", ["position"])
