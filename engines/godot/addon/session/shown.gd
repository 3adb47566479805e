extends RefCounted
## One object's node. The game may free the node, and then nothing is shown.

const Looks := preload("looks.gd")
const Shown := preload("shown.gd")
const Site := preload("../level/site.gd")
## What mirroring changes, in the order in which it is put back.
const CHANGED: Array[StringName] = [&"top_level", &"transform", &"physics_interpolation_mode"]

var node: Node3D
## Whether it is one of the level's.
var is_authored := false
## The name of the object that it was made for.
var object_name := ""

## Its scale, and any shear or mirroring.
var _stretch: Transform3D
var _wheels: Array[LockjointWheel3D] = []
var _wheel_rests: Array[Transform3D] = []
## Each is a node, a property and its value.
var _as_authored: Array[Array] = []
var _as_present: Array[Array] = []
var _is_present := true
## The level's bodies that its node is under, and how many of those under it are present.
var _outer: Array[Shown] = []
var _inner_present := 0
var _look: Node3D
var _look_of: LockjointShape


func _init(own: Node3D, wheels: Array[LockjointWheel3D]) -> void:
	node = own
	var is_placed := node.is_inside_tree()
	var pose := Site.pose_of(node) if is_placed else Transform3D(node.basis.orthonormalized())
	_stretch = Transform3D(pose.basis.inverse() * (node.global_basis if is_placed else node.basis))
	_wheels = wheels
	for wheel in wheels:
		var rest := pose.basis.inverse() * wheel.global_basis if is_placed else wheel.basis
		_wheel_rests.append(Transform3D(rest))
		_as_authored.append([wheel, &"transform", wheel.transform])
	for property in CHANGED:
		_as_authored.append([node, property, node.get(property)])


## Frees the node from its parent's motion, and from Godot's own smoothing.
func take_over() -> void:
	node.top_level = true
	node.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF


func nest_in(outer: Shown) -> void:
	_outer.append(outer)
	outer._inner_present += 1


## Gives the node plain meshes, unless it has the right ones.
func dress(world: LockjointWorld, id: int) -> void:
	var is_right := _look_of and _look_of.equals(world.shape(id))
	if not is_instance_valid(node) or is_right and _wheels.size() == world.wheels(id).size():
		return
	if is_instance_valid(_look):
		_look.free()
	_look_of = world.shape(id)
	_look = Looks.of_object(world, id)
	node.add_child(_look)
	var site := Site.new()
	site.gather(_look)
	_wheels = site.wheels
	_wheel_rests.resize(_wheels.size())


func is_dressed() -> bool:
	return _look_of != null


func place(pose: Transform3D) -> void:
	if is_instance_valid(node):
		node.transform = pose * _stretch


func place_wheels(pose: Transform3D, wheels: Array[Transform3D]) -> void:
	for at in mini(wheels.size(), _wheels.size()):
		if is_instance_valid(_wheels[at]) and _wheels[at].is_inside_tree():
			_wheels[at].global_transform = pose * wheels[at] * _wheel_rests[at]


## A node is hidden and stopped while its object is gone, since a rollback may bring that back.
func set_present(is_present: bool) -> void:
	if is_present == _is_present:
		return
	_is_present = is_present
	_refresh()
	for outer in _outer:
		outer._inner_present += 1 if is_present else -1
		if outer._inner_present == int(is_present):
			outer._refresh()


## Puts one of the level's back as it was, and frees any other.
func release() -> void:
	set_present(is_authored)
	if is_authored:
		_put_back(_as_authored)
	elif is_instance_valid(node):
		node.queue_free()


func _refresh() -> void:
	_put_back(_as_present)
	_as_present.clear()
	if is_instance_valid(node) and not _is_present:
		_hide(node)


## Godot hides all that is under a hidden node. So while another body there is present, it goes round that one.
func _hide(part: Node) -> void:
	var changes := {"visible": false, "process_mode": Node.PROCESS_MODE_DISABLED}
	if _inner_present > 0 and Site.descend(part).any(Site.is_body):
		changes = {"layers": 0} if part is VisualInstance3D else {}
		for child in part.get_children():
			if not Site.is_body(child):
				_hide(child)
	for property: String in changes:
		if property in part:
			_as_present.append([part, property, part.get(property)])
			part.set(property, changes[property])


static func _put_back(entries: Array[Array]) -> void:
	for entry in entries:
		if is_instance_valid(entry[0]):
			var changed: Node = entry[0]
			changed.set(str(entry[1]), entry[2])
