@tool
extends RefCounted
## Bakes one node on its own, so that the editor shows what a session would make of it.

const Shapes := preload("shapes.gd")
const Site := preload("site.gd")
const Sites := preload("sites.gd")


## Why a session would refuse a node or make nothing of it, or "".
static func fault(node: Node3D) -> String:
	if not node.is_inside_tree():
		return ""
	var sites: Array[Site] = []
	if node is LockjointBody3D and node is not LockjointCharacter3D:
		sites = Sites.of_body(node)
	if sites.size() == 1 and sites[0].shapes.is_empty():
		return "It has no shape, so it touches nothing. Add a LockjointShape3D under it."
	return _bake(node, LockjointWorld.new())


## Has the editor look again at a node that changed, and at the rest of its body, whose faults it may have caused.
static func refresh(node: Node3D) -> void:
	var body := node if Site.is_body(node) else Site.body_above(node)
	for part in Site.descend(body if body else node):
		if part == node or part is LockjointJoint3D:
			(part as Node3D).update_gizmos()
		if part is LockjointNode3D:
			part.update_configuration_warnings()


## Pairs of points in the node's own space.
static func lines(node: Node3D) -> PackedVector3Array:
	var world := LockjointWorld.new()
	if node is LockjointWheel3D:
		Lockjoint.attempt(_add_wheel.bind(node, world))
	elif node is LockjointShape3D:
		Lockjoint.attempt(_add_shape.bind(node, world))
	elif node is LockjointJoint3D or node is LockjointCharacter3D:
		_bake(node, world)
	if node.global_basis.determinant() == 0.0:
		return []
	var points := world.lines(node is LockjointJoint3D)
	if node is LockjointWheel3D:
		var up: Vector3 = node.global_basis.y * node.get("travel")
		points.append_array([node.global_position, node.global_position + up])
	return node.global_transform.affine_inverse() * points


static func _bake(node: Node3D, world: LockjointWorld) -> String:
	var bodies: Array[Node3D] = [node if Site.is_body(node) else Site.body_above(node)]
	var nodes: Array[Node] = [node]
	var joint := node as LockjointJoint3D
	if joint:
		bodies = [joint.body if joint.body else bodies[0]]
		if joint.to not in bodies:
			bodies.append(joint.to)
	var sites: Array[Site] = []
	for body in bodies:
		if Site.is_body(body) and body.is_inside_tree():
			sites.append_array(Sites.of_body(body))
	if joint and joint.type == LockjointJoint3D.Type.GEAR:
		nodes.append_array(_joints_of(bodies, joint.owner if joint.owner else joint))
	return LockjointBaker.new(world).add(sites, nodes)


static func _joints_of(bodies: Array[Node3D], scene: Node) -> Array[Node]:
	var found: Array[Node] = []
	for node in Site.descend(scene):
		var it := node as LockjointJoint3D
		if it and it.has_axis() and (it.body if it.body else Site.body_above(it)) in bodies:
			if it.to == null or it.to in bodies:
				found.append(it)
	return found


static func _add_shape(node: Node3D, world: LockjointWorld) -> void:
	var part := Shapes.new().part(node, Site.pose_of(node))
	if part:
		world.spawn(part.shape, _place(node, Basis.IDENTITY))


static func _add_wheel(node: Node3D, world: LockjointWorld) -> void:
	var radius: float = node.get("radius") * node.global_basis.y.length()
	var tyre := LockjointShape.cylinder(radius, radius / 2.0)
	world.spawn(tyre, _place(node, Basis(Vector3.BACK, PI / 2.0)))


static func _place(node: Node3D, turn: Basis) -> Dictionary:
	var pose := Site.pose_of(node)
	return {"position": pose.origin, "rotation": (pose.basis * turn).get_rotation_quaternion()}
