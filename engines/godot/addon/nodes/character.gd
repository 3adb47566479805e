@tool
class_name LockjointCharacter3D
extends LockjointBody3D
## A capsule that walks, climbs steps and jumps, by the [code]controls[/code] that the rules set.
##
## The node is at the capsule's centre. With a [code]mass[/code], blows and joints move it.

## Of its capsule.
@export_range(0.01, 2.0, 0.001, "or_greater", "suffix:m") var radius := 0.3:
	set(value):
		radius = value
		_redraw()
## From tip to tip.
@export_range(0.02, 4.0, 0.001, "or_greater", "suffix:m") var height := 1.8:
	set(value):
		height = value
		_redraw()


func to_dictionary() -> Dictionary:
	return super().merged({"character": {}}).merged({"kind": "dynamic"}, true)


func _validate_property(property: Dictionary) -> void:
	if property.name == "kind":
		property.usage = PROPERTY_USAGE_NONE


func _add_rows(rows: Rows) -> void:
	rows.add(Lockjoint.properties("character"), "character/")
	rows.add(Lockjoint.properties("controls"), "controls/", ["torque", "brake", "steer"])
	super(rows)
