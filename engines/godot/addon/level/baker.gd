@tool
class_name LockjointBaker
extends RefCounted
## Turns a level's nodes into objects. A session does this on the host, and on no other machine.

const GodotBodies := preload("godot_bodies.gd")
const Shapes := preload("shapes.gd")
const Site := preload("site.gd")
const Sites := preload("sites.gd")

var _world: LockjointWorld
var _ids: Dictionary[Node, int] = {}
var _shapes := Shapes.new()
var _fault := ""


func _init(world: LockjointWorld) -> void:
	_world = world


## Adds every body and joint under [param level] to [param world].
## It returns the first fault, with its node's path, or "" if there is none.
static func bake(level: Node, world: LockjointWorld) -> String:
	if not level.is_inside_tree():
		return "a level has to be in the scene tree"
	var nodes := Site.descend(level)
	for node: Node in nodes.filter(GodotBodies.is_left_out):
		push_warning("Lockjoint: %s: a level leaves out a %s" % [node.get_path(), node.get_class()])
	return LockjointBaker.new(world).add(Sites.find_all(level), nodes)


## Adds some sites, and those of [param nodes] that are joints. It returns as [method bake] does.
func add(sites: Array[Site], nodes: Array[Node]) -> String:
	for site in sites:
		_attempt(site.node, _spawn.bind(site))
	# A gear ties two other joints together, so those come first.
	for is_gear: bool in [false, true]:
		for node in nodes:
			var joint := node as LockjointJoint3D
			if joint and (joint.type == LockjointJoint3D.Type.GEAR) == is_gear:
				_attempt(joint, _tie.bind(joint))
	for node in nodes:
		if node is LockjointShape3D or node is LockjointWheel3D:
			_attempt(node, _check_part.bind(node))
	for site in sites:
		_attempt(site.node, _attach.bind(site))
	return _fault


func _attempt(node: Node, action: Callable) -> void:
	var reason := "" if _fault else Lockjoint.attempt(action)
	if reason and not _fault:
		_fault = "%s: %s" % [str(node.name) if Engine.is_editor_hint() else str(node.get_path()), reason]


func _spawn(site: Site) -> void:
	var pose := Site.pose_of(site.node)
	var own := site.body as LockjointBody3D
	var properties := own.to_dictionary() if own else GodotBodies.properties(site.body as CollisionObject3D, pose)
	properties.position = pose.origin
	properties.rotation = pose.basis.get_rotation_quaternion()
	if not site.body.name.begins_with("@"):
		properties.name = site.body.name
	if site.wheels:
		properties.vehicle = {"wheels": site.wheels.map(_wheel.bind(pose))}
	var shape := _shape(site, properties)
	if shape:
		var id := _world.spawn(shape, properties)
		_world.set_properties(id, {"data": {Site.MARK: "%d %s" % [id, site.mark]}})
		_ids[site.node] = id


func _wheel(wheel: LockjointWheel3D, frame: Transform3D) -> Dictionary:
	var options := wheel.to_dictionary().merged({"position": wheel.global_position * frame})
	var scale := wheel.global_basis.y.length()
	if not is_equal_approx(scale, 1.0):
		options.radius = wheel.get("radius") * scale
		options.travel = wheel.get("travel") * scale
	return options


func _shape(site: Site, properties: Dictionary) -> LockjointShape:
	var pose := Site.pose_of(site.node)
	var character := site.node as LockjointCharacter3D
	if character:
		var scale := character.global_basis.get_scale().abs()
		return LockjointShape.capsule(character.radius * scale.x, character.height * scale.y)
	if site.shapes.is_empty():
		properties.collide = false
		return LockjointShape.sphere("0.1")
	var parts: Array[Dictionary] = []
	for node in site.shapes:
		_attempt(node, func() -> void: parts.append(_shapes.part(node, pose)))
	if _fault:
		return null
	var first := parts[0]
	if parts.size() == 1 and first.position == Vector3.ZERO and first.rotation == Quaternion.IDENTITY:
		var material: Dictionary = first.material
		properties.merge(material, true)
		return first.shape
	return LockjointShape.compound(parts)


func _tie(joint: LockjointJoint3D) -> void:
	var body := joint.body if joint.body else Site.body_above(joint)
	if body not in _ids:
		Lockjoint.refuse("put it under a body of the level, or set its `body` to one")
	elif joint.to and joint.to not in _ids:
		Lockjoint.refuse("`to` is not a body of the level")
	elif body is CollisionObject3D and body is not RigidBody3D:
		Lockjoint.refuse("a joint cannot move a %s; make that its `to`" % body.get_class())
	else:
		var name := String(joint.name) if _world.joint(_ids[body]) else ""
		if _world.joint(_ids[body], name):
			Lockjoint.refuse("its body has another joint of this name")
		else:
			_world.set_joint(_ids[body], _options(joint, Site.pose_of(body)), name)


func _options(joint: LockjointJoint3D, frame: Transform3D) -> Dictionary:
	var options := joint.to_dictionary()
	options.anchor = joint.global_position * frame
	if joint.to:
		options.to = _ids[joint.to]
	if joint.has_axis():
		# In a mirror, what turns goes the other way round its axis.
		var is_reversed := joint.global_basis.determinant() < 0.0 and joint.type != LockjointJoint3D.Type.SLIDER
		options.axis = joint.global_basis.y.normalized() * frame.basis * (-1.0 if is_reversed else 1.0)
	if joint.spans() and joint.far_end:
		var far_frame := Site.pose_of(joint.to) if joint.to else Transform3D.IDENTITY
		options.to_anchor = joint.far_end.global_position * far_frame
	return options


func _check_part(node: Node) -> void:
	var body := Site.body_above(node)
	if node is LockjointWheel3D and body is not LockjointVehicle3D:
		Lockjoint.refuse("put it under a LockjointVehicle3D")
	elif body == null:
		Lockjoint.refuse("put it under a body")
	elif body is LockjointCharacter3D:
		Lockjoint.refuse("a character's only shape is its own capsule")


## A sensor under a body that moves goes along with it.
func _attach(site: Site) -> void:
	var carrier := Site.body_above(site.node)
	if carrier not in _ids or _world.get_property(_ids[carrier], "kind") == "static":
		return
	var id := _ids[site.node]
	if site.node != site.body:
		Lockjoint.refuse("on a body that moves, a surface must be the only shape, and terrain centred")
	elif _world.get_property(id, "sensor") and _world.get_property(id, "kind") == "static":
		_world.set_properties(id, {"kind": "dynamic", "mass": "0.001", "gravity_scale": 0, "mounted": true})
		_world.set_joint(id, {"type": "weld", "to": _ids[carrier]})
