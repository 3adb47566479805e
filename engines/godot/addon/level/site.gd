@tool
extends RefCounted
## A node that becomes an object.

## The key of an object's data that holds its id and its site's mark. A copy has another id, and so no site.
const MARK := "godot.node"

var node: Node3D
## Where the object's properties come from. It is the node, unless that is a surface on its own.
var body: Node3D
var shapes: Array[Node3D] = []
var wheels: Array[LockjointWheel3D] = []
## What tells it from the others on any machine: its path in the level.
var mark := ""


## The mark of the site that an object was made from, or "".
static func mark_of(world: LockjointWorld, id: int) -> String:
	var words := str(world.data(id, MARK)).split(" ", true, 1)
	return words[1] if words.size() == 2 and words[0] == str(id) else ""


static func is_body(it: Node) -> bool:
	return it is LockjointBody3D or it is CollisionObject3D


## The nearest body above a node, or null.
static func body_above(it: Node) -> Node3D:
	var parent := it.get_parent()
	return parent if parent == null or is_body(parent) else body_above(parent)


## A node and all under it, in the tree's order.
static func descend(root: Node, into: Array[Node] = []) -> Array[Node]:
	into.append(root)
	for child in root.get_children():
		descend(child, into)
	return into


## Where a node is in the world, without its scale, shear or mirroring.
static func pose_of(it: Node3D) -> Transform3D:
	var basis := it.global_basis
	if basis.determinant() == 0.0:
		return Transform3D(Basis.IDENTITY, it.global_position)
	if basis.determinant() < 0.0:
		basis.x = -basis.x
	return Transform3D(basis.orthonormalized(), it.global_position)


## Takes the shapes and wheels under a node, short of other bodies.
func gather(parent: Node) -> void:
	for child in parent.get_children():
		if child is LockjointWheel3D:
			wheels.append(child)
		elif not is_body(child):
			if child is LockjointShape3D or child is CollisionShape3D and not child.get("disabled"):
				shapes.append(child)
			gather(child)
