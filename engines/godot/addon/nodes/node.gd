@tool
@abstract class_name LockjointNode3D
extends Node3D
## A part of a level. A session reads its properties once, as it starts.

const Preview := preload("../level/preview.gd")
const Rows := preload("rows.gd")

var _rows := Rows.new()


## The properties that differ from their defaults, as [LockjointWorld] takes them.
func to_dictionary() -> Dictionary:
	return _table().to_dictionary()


@abstract func _add_rows(rows: Rows) -> void


func _notification(what: int) -> void:
	if not Engine.is_editor_hint():
		return
	if what == NOTIFICATION_ENTER_TREE:
		set_notify_transform(true)
	elif what in [NOTIFICATION_TRANSFORM_CHANGED, NOTIFICATION_CHILD_ORDER_CHANGED]:
		_redraw()


func _get_property_list() -> Array[Dictionary]:
	return _table().property_list()


func _get(property: StringName) -> Variant:
	return _table().read(property)


func _set(property: StringName, value: Variant) -> bool:
	var is_own := _table().write(self, property, value)
	if is_own:
		_redraw()
	return is_own


func _property_can_revert(property: StringName) -> bool:
	return _table().has(property)


func _property_get_revert(property: StringName) -> Variant:
	return _table().default(property)


func _get_configuration_warnings() -> PackedStringArray:
	var fault: String = Preview.fault(self)
	return [fault] if fault else []


## The rows are made when first asked for, so that a game's own [code]_init[/code] cannot skip them.
func _table() -> Rows:
	if _rows.is_empty():
		_add_rows(_rows)
	return _rows


func _redraw() -> void:
	if Engine.is_editor_hint() and is_inside_tree():
		Preview.refresh(self)
