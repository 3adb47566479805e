extends RefCounted
## Keeps nodes in step with the world's objects. Nothing flows the other way.

const GodotBodies := preload("../level/godot_bodies.gd")
const Shown := preload("shown.gd")
const Site := preload("../level/site.gd")
const Sites := preload("../level/sites.gd")
## An object keeps its node for this many confirmed ticks after it goes. So signals can still name
## it, and a spawn that a rollback only puts off gets the same node.
const GRACE_TICKS := 8

var _parent: Node
var _scenes: Dictionary[String, PackedScene]
var _authored: Dictionary[String, Shown] = {}
var _shown: Dictionary[int, Shown] = {}
## By the instance id of each node.
var _ids: Dictionary[int, int] = {}
## The objects that are gone, each with the tick at which that was seen.
var _gone: Dictionary[int, int] = {}
var _has_world := false
var _made := 0


func _init(level: Node, parent: Node, scenes: Dictionary[String, PackedScene]) -> void:
	_parent = parent
	_scenes = scenes
	var bodies: Dictionary[Node, Shown] = {}
	for site in Sites.find_all(level):
		GodotBodies.hold(site.node)
		var shown := Shown.new(site.node, site.wheels)
		shown.is_authored = true
		_authored[site.mark] = shown
		if site.node == site.body:
			bodies[site.node] = shown
			var above := Site.body_above(site.node)
			while above in bodies:
				shown.nest_in(bodies[above])
				above = Site.body_above(above)
	for shown: Shown in _authored.values():
		shown.take_over()


func node_of(id: int) -> Node3D:
	return _shown[id].node if id in _shown and is_instance_valid(_shown[id].node) else null


func id_of(node: Node) -> int:
	return _ids.get(node.get_instance_id(), id_of(node.get_parent())) if node else 0


## Follows a frame, and returns the signals that are due, each as its name and its arguments.
func update(frame: Dictionary, world: LockjointWorld, tick: int) -> Array[Array]:
	var signals: Array[Array] = []
	if frame.is_new_world:
		for id: int in _shown.keys():
			_drop(id, signals)
		_has_world = false
	for id: int in frame.removed:
		if id in _shown:
			_shown[id].set_present(false)
			_gone[id] = tick
	var poses: Dictionary[int, Transform3D] = {}
	var given: Dictionary = frame.poses
	poses.assign(given)
	for id: int in frame.spawned + frame.edited:
		_show(world, id, poses[id] if id in poses else Transform3D.IDENTITY, signals)
	for id: int in poses:
		_shown[id].place(poses[id])
	for id: int in frame.wheels:
		var wheels: Array[Transform3D] = frame.wheels[id]
		_shown[id].place_wheels(poses[id], wheels)
	if world and not _has_world:
		_has_world = true
		# The host's level lacks these, or its rules removed them before this machine joined.
		for shown: Shown in _authored.values():
			shown.set_present(is_instance_valid(shown.node) and shown.node.get_instance_id() in _ids)
	return signals


## Lets go of the nodes whose objects are gone for good, and returns the signals that are due.
func settle(confirmed_tick: int, is_over: bool) -> Array[Array]:
	var signals: Array[Array] = []
	for id: int in _gone.keys():
		if is_over or confirmed_tick >= _gone[id] + GRACE_TICKS:
			_drop(id, signals)
	return signals


## Puts the level back as it was, and frees what was spawned.
func clear() -> void:
	for shown: Shown in _shown.values() + _authored.values():
		shown.release()


func _show(world: LockjointWorld, id: int, pose: Transform3D, signals: Array[Array]) -> void:
	var name := world.name_of(id)
	# A wrong guess can give an id to something other than what turns out to have it.
	if id in _shown and not _shown[id].is_authored and _shown[id].object_name != name:
		_drop(id, signals)
	_gone.erase(id)
	if id not in _shown:
		var own: Shown = _authored.get(Site.mark_of(world, id))
		var is_usable := own != null and is_instance_valid(own.node)
		_shown[id] = own if is_usable else _make(name)
		var node := _shown[id].node
		_ids[node.get_instance_id()] = id
		_shown[id].place(pose)
		if not is_usable:
			if name not in _scenes:
				_shown[id].dress(world, id)
			_parent.add_child(node)
		signals.append([&"object_spawned", id, node])
	elif _shown[id].is_dressed():
		_shown[id].dress(world, id)
	_shown[id].set_present(true)


func _make(name: String) -> Shown:
	var made: Node = _scenes[name].instantiate() if _scenes.get(name) else Node3D.new()
	var node := made as Node3D
	if node == null:
		node = Node3D.new()
		node.add_child(made)
	# Godot's own numbering is either unreadable or slow.
	_made += 1
	var called := name.validate_node_name() if name else "Object"
	node.name = called + str(_made) if _parent.has_node(called) else called
	for part in Site.descend(node):
		GodotBodies.hold(part)
	var site := Site.new()
	site.gather(node)
	var shown := Shown.new(node, site.wheels)
	shown.object_name = name
	shown.take_over()
	return shown


func _drop(id: int, signals: Array[Array]) -> void:
	var shown := _shown[id]
	signals.append([&"object_removed", id, node_of(id)])
	if is_instance_valid(shown.node):
		_ids.erase(shown.node.get_instance_id())
	_shown.erase(id)
	_gone.erase(id)
	shown.set_present(false)
	if not shown.is_authored:
		shown.release()
