@tool
extends RefCounted
## Inspector properties that come from rows, as [method Lockjoint.properties] gives them.
##
## Only what has been changed is kept. So a default is Lockjoint's own, and never a float.

const FORMS: Dictionary[String, Variant.Type] = {
	"flag": TYPE_BOOL,
	"whole": TYPE_INT,
	"number": TYPE_FLOAT,
	"vector": TYPE_VECTOR3,
	"axes": TYPE_INT,
}
## Past this, a slider is of no use.
const WIDEST_SLIDER := 1000.0

var _rows: Dictionary[String, Dictionary] = {}
var _values: Dictionary[String, Variant] = {}
## These are saved even at their defaults, since an instance may have set one back from its scene's value.
var _written: Dictionary[String, bool] = {}


## A row that is off until it is given a value.
static func option(name: String, form: String, unit := "", least: Variant = null) -> Dictionary:
	return {"name": name, "form": form, "unit": unit, "least": least, "is_optional": true}


## Adds rows. A prefix such as "character/" nests them in [method to_dictionary].
func add(rows: Array[Dictionary], prefix := "", except: PackedStringArray = []) -> void:
	for row in rows:
		if row.form in FORMS and row.name not in except:
			_rows[prefix + row.name] = row


## Removes the rows, and keeps their values for when they are added again.
func clear() -> void:
	_rows.clear()


func is_empty() -> bool:
	return _rows.is_empty()


func has(key: String) -> bool:
	return key in _rows


func default(key: String) -> Variant:
	var row: Dictionary = _rows.get(key, {})
	return 0 if row.get("form") == "axes" else row.get("default")


func read(key: String) -> Variant:
	return _values.get(key, default(key)) if has(key) else null


## Sets a property of [param node], and says whether it is one of these.
func write(node: Node, key: String, value: Variant) -> bool:
	if not has(key):
		return false
	var was_set := key in _values
	_written[key] = true
	if value is int and _rows[key].form == "number":
		value = type_convert(value, TYPE_FLOAT)
	if value == null or is_same(value, default(key)):
		_values.erase(key)
	else:
		_values[key] = value
	if _rows[key].is_optional and was_set != (key in _values):
		node.notify_property_list_changed()
	return true


func property_list() -> Array[Dictionary]:
	var list: Array[Dictionary] = []
	for key in _rows:
		var usage := PROPERTY_USAGE_EDITOR | (PROPERTY_USAGE_STORAGE if key in _written else 0)
		if _rows[key].is_optional:
			usage |= PROPERTY_USAGE_CHECKABLE | (PROPERTY_USAGE_CHECKED if key in _values else 0)
		var property := {"name": key, "type": FORMS[_rows[key].form], "usage": usage}
		list.append(property.merged(_hint(_rows[key])))
	return list


## What has been changed, as a world takes it.
func to_dictionary() -> Dictionary:
	var all := {}
	for key: String in _rows.keys().filter(func(it: String) -> bool: return it in _values):
		var path := key.split("/")
		var within := all
		for part in path.slice(0, -1):
			within = within.get_or_add(part, {})
		var value: Variant = _values[key]
		if _rows[key].form == "axes" and value is int:
			value = [value & 1 != 0, value & 2 != 0, value & 4 != 0]
		within[path[-1]] = value
	return all


static func _hint(row: Dictionary) -> Dictionary:
	var suffix := "suffix:" + str(row.unit).replace("degrees", "°") if row.unit else ""
	if row.form == "axes":
		return {"hint": PROPERTY_HINT_FLAGS, "hint_string": "X,Y,Z"}
	if row.name in ["layers", "mask"]:
		return {"hint": PROPERTY_HINT_LAYERS_3D_PHYSICS}
	if row.form not in ["number", "whole"] or row.least == null:
		return {"hint": PROPERTY_HINT_NONE, "hint_string": suffix}
	# A slider's values are whole steps from its least, so that has to be one too.
	var step := 1.0 if row.form == "whole" else 0.0001
	var least: float = step if row.least > 0.0 and row.least < step else row.least
	var has_most := row.get("most") != null
	var most: float = row.most if has_most else WIDEST_SLIDER
	var parts := PackedStringArray([String.num(least), String.num(most), String.num(step)])
	if not has_most:
		parts.append("or_greater")
	if most >= WIDEST_SLIDER:
		parts.append("hide_control")
	if suffix:
		parts.append(suffix)
	return {"hint": PROPERTY_HINT_RANGE, "hint_string": ",".join(parts)}
