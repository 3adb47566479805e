@tool
extends RefCounted
## Godot's shapes as Lockjoint's, with their nodes' scale worked in.

const Site := preload("site.gd")
## Scales that are meant to be equal differ by less than this share.
const ROUNDING := 0.0001

var _made: Dictionary[Array, LockjointShape] = {}


## A shape node as a part of a compound in [param frame], or nothing if it is refused.
func part(node: Node3D, frame: Transform3D) -> Dictionary:
	var source: Shape3D = node.get("shape")
	var pose := Site.pose_of(node)
	if source is ConcavePolygonShape3D:
		pose = frame
	var stretch := pose.affine_inverse() * node.global_transform
	if stretch.is_equal_approx(Transform3D.IDENTITY):
		stretch = Transform3D.IDENTITY
	var key := [source, stretch]
	if key not in _made:
		var made := _convert(source, stretch)
		if made == null:
			return {}
		_made[key] = made
	var within := frame.affine_inverse() * pose
	if within.is_equal_approx(Transform3D.IDENTITY):
		within = Transform3D.IDENTITY
	var own := node as LockjointShape3D
	return {
		"shape": _made[key],
		"position": within.origin,
		"rotation": within.basis.get_rotation_quaternion(),
		"material": own.to_dictionary() if own else {},
	}


static func _convert(source: Shape3D, stretch: Transform3D) -> LockjointShape:
	if source == null:
		return _refuse("it has no shape")
	if stretch.basis.determinant() == 0.0:
		return _refuse("its scale is zero")
	if source is ConvexPolygonShape3D:
		return LockjointShape.hull(stretch * (source as ConvexPolygonShape3D).points)
	if source is ConcavePolygonShape3D:
		return _mesh(source as ConcavePolygonShape3D, stretch)
	if source is BoxShape3D:
		return _box((source as BoxShape3D).size, stretch)
	return _scaled(source, stretch.basis)


static func _scaled(source: Shape3D, basis: Basis) -> LockjointShape:
	var scale := basis.get_scale().abs()
	var is_round := _is_square(basis) and absf(scale.x / scale.z - 1.0) < ROUNDING
	var is_even := is_round and absf(scale.x / scale.y - 1.0) < ROUNDING
	if source is SphereShape3D and is_even:
		return LockjointShape.sphere((source as SphereShape3D).radius * scale.x)
	if source is CapsuleShape3D and is_even:
		var capsule := source as CapsuleShape3D
		return LockjointShape.capsule(capsule.radius * scale.x, capsule.height * scale.x)
	if source is CylinderShape3D and is_round:
		var cylinder := source as CylinderShape3D
		return LockjointShape.cylinder(cylinder.radius * scale.x, cylinder.height * scale.y)
	if source is HeightMapShape3D and _is_square(basis):
		return _terrain(source as HeightMapShape3D, scale, basis.determinant() < 0.0)
	var kind := source.get_class()
	if kind in ["SphereShape3D", "CapsuleShape3D", "CylinderShape3D", "HeightMapShape3D"]:
		return _refuse("a %s cannot be scaled unevenly or sheared; use a polygon shape" % kind)
	return _refuse("Lockjoint has no %s; use a box, or a convex or concave polygon" % kind)


static func _box(size: Vector3, stretch: Transform3D) -> LockjointShape:
	if _is_square(stretch.basis):
		return LockjointShape.box(size * stretch.basis.get_scale().abs())
	var bounds := AABB(-size / 2.0, size)
	return LockjointShape.hull(stretch * PackedVector3Array(range(8).map(bounds.get_endpoint)))


static func _mesh(source: ConcavePolygonShape3D, stretch: Transform3D) -> LockjointShape:
	var faces := stretch * source.get_faces()
	var backs := faces.duplicate()
	backs.reverse()
	if source.backface_collision:
		return LockjointShape.mesh(faces + backs)
	return LockjointShape.mesh(backs if stretch.basis.determinant() < 0.0 else faces)


static func _terrain(map: HeightMapShape3D, scale: Vector3, is_mirrored: bool) -> LockjointShape:
	var heights := PackedFloat32Array()
	var given := map.map_data
	for at in given.size():
		var column := at % map.map_width
		heights.append(given[at + map.map_width - 1 - 2 * column if is_mirrored else at] * scale.y)
	var size := Vector3(map.map_width - 1, 0, map.map_depth - 1) * scale
	return LockjointShape.heightfield(heights, map.map_width, size.x, size.z)


static func _is_square(basis: Basis) -> bool:
	var x := basis.x.normalized()
	var y := basis.y.normalized()
	var z := basis.z.normalized()
	return absf(x.dot(y)) + absf(y.dot(z)) + absf(z.dot(x)) < ROUNDING


static func _refuse(reason: String) -> LockjointShape:
	Lockjoint.refuse(reason)
	return null
