@tool
class_name LockjointVehicle3D
extends LockjointBody3D
## A dynamic body on [LockjointWheel3D] nodes, driven along its +Z by its [code]controls[/code].


func to_dictionary() -> Dictionary:
	return super().merged({"kind": "dynamic"}, true)


func _validate_property(property: Dictionary) -> void:
	if property.name == "kind":
		property.usage = PROPERTY_USAGE_NONE


func _add_rows(rows: Rows) -> void:
	rows.add(Lockjoint.properties("controls"), "controls/", ["walk", "jump"])
	super(rows)
