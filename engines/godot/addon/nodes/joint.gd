@tool
class_name LockjointJoint3D
extends LockjointNode3D
## Ties a body to another, or to the world. The node's origin is the anchor, and its Y is the axis.
##
## A body's first joint is its unnamed one. The rules know any other by its node's name.
## Limits and targets count from where the bodies start, in degrees or metres.

## What it leaves free.
enum Type {
	HINGE,  ## Turning about the axis.
	SLIDER,  ## Moving along the axis.
	BALL,  ## All turning about the anchor.
	WELD,  ## Nothing.
	ROPE,  ## Everything, while its ends are within the length.
	SPRING,  ## Everything, pulled toward the length.
	GEAR,  ## Everything, but the body's first joint keeps in step with that of [member to].
	SIX_DOF,  ## Those of the body's own axes that are marked free.
}

## What it leaves free.
@export var type := Type.HINGE:
	set(value):
		type = value
		_rows.clear()
		notify_property_list_changed()
		_redraw()
## The body that it holds. By default, the nearest above it.
@export var body: Node3D:
	set(value):
		body = value
		_redraw()
## The other body. By default, the world.
@export var to: Node3D:
	set(value):
		to = value
		_redraw()
## Marks where the other end of a rope or spring is fixed. By default, where this node starts.
@export var far_end: Node3D:
	set(value):
		far_end = value
		_redraw()


func to_dictionary() -> Dictionary:
	var options := super()
	var axes: Dictionary = options.get("axes", {})
	for axis: String in axes.keys():
		var settings: Dictionary = axes[axis]
		if not settings.erase("free"):
			axes.erase(axis)
	var motor: Dictionary = options.get("motor", {})
	if "rotation" in motor:
		motor.rotation = FxQuat.from_euler(motor.rotation)
	return options.merged({"type": str(Type.find_key(type)).to_lower()})


## Whether it has an axis.
func has_axis() -> bool:
	return type in [Type.HINGE, Type.SLIDER, Type.BALL]


## Whether it has two ends.
func spans() -> bool:
	return type in [Type.ROPE, Type.SPRING]


func _validate_property(property: Dictionary) -> void:
	if property.name == "far_end" and not spans():
		property.usage = PROPERTY_USAGE_NO_EDITOR


func _add_rows(rows: Rows) -> void:
	var is_linear := type == Type.SLIDER or spans()
	var effort := "N" if is_linear else "N·m"
	if has_axis():
		rows.add(_limits(is_linear))
		rows.add([Rows.option("friction", "number", effort, 0.0)])
	if spans():
		rows.add([Rows.option("length", "number", "m", 0.0)])
	match type:
		Type.HINGE, Type.SLIDER:
			rows.add(_motor(is_linear))
		Type.BALL:
			rows.add([Rows.option("swing", "number", "°", 0.0)])
			rows.add(_motor(false), "", ["motor/target"])
			rows.add([Rows.option("motor/spin", "vector", "°/s")])
			rows.add([Rows.option("motor/rotation", "vector", "°")])
		Type.ROPE:
			rows.add(_motor(true), "", ["motor/stiffness", "motor/damping"])
		Type.SPRING:
			rows.add([Rows.option("stiffness", "number", "N/m", 0.0)])
			rows.add([Rows.option("damping", "number", "N·s/m", 0.0)])
		Type.GEAR:
			rows.add([Rows.option("ratio", "number")])
		Type.SIX_DOF:
			var free := {"name": "free", "form": "flag", "default": false, "is_optional": false}
			for axis: String in ["x", "y", "z", "rx", "ry", "rz"]:
				rows.add([free.merged({"unit": ""})], "axes/%s/" % axis)
				rows.add(_limits(axis.length() == 1), "axes/%s/" % axis)
				rows.add(_motor(axis.length() == 1), "axes/%s/" % axis)
	if type not in [Type.WELD, Type.GEAR]:
		rows.add([Rows.option("drag", "number", "1/s", 0.0)])
	if type != Type.GEAR:
		rows.add([Rows.option("break_force", "number", "N", 0.0)])
		rows.add([Rows.option("break_torque", "number", "N·m", 0.0)])
	rows.add([Rows.option("collide", "flag")])


static func _limits(is_linear: bool) -> Array[Dictionary]:
	var unit := "m" if is_linear else "°"
	return [Rows.option("min", "number", unit), Rows.option("max", "number", unit)]


static func _motor(is_linear: bool) -> Array[Dictionary]:
	return [
		Rows.option("force", "number", "N" if is_linear else "N·m", 0.0),
		Rows.option("motor/speed", "number", "m/s" if is_linear else "°/s"),
		Rows.option("motor/target", "number", "m" if is_linear else "°"),
		Rows.option("motor/stiffness", "number", "N/m" if is_linear else "N·m/°", 0.0),
		Rows.option("motor/damping", "number", "N·s/m" if is_linear else "N·m·s/°", 0.0),
	]
