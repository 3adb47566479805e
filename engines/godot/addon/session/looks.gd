extends RefCounted
## Plain meshes, for objects that have no node or scene of their own.


static func of_object(world: LockjointWorld, id: int) -> Node3D:
	var look := Node3D.new()
	look.name = "Look"
	if not world.get_property(id, "sensor"):
		_add(look, world.shape(id).describe(), Transform3D.IDENTITY)
	for reading in world.wheels(id):
		var wheel := LockjointWheel3D.new()
		var radius := Fx.of(reading.radius).to_float()
		var tyre := {"type": "cylinder", "radius": radius, "height": radius / 2.0}
		_add(wheel, tyre, Transform3D(Basis(Vector3.BACK, PI / 2.0)))
		look.add_child(wheel)
	return look


static func _add(parent: Node3D, shape: Dictionary, pose: Transform3D) -> void:
	if shape.type == "compound":
		var parts: Array[Dictionary] = shape.parts
		var poses: Array[Transform3D] = shape.poses
		for at in parts.size():
			_add(parent, parts[at], pose * poses[at])
		return
	var instance := MeshInstance3D.new()
	instance.mesh = _mesh(shape)
	instance.transform = pose
	parent.add_child(instance)


static func _mesh(shape: Dictionary) -> Mesh:
	var mesh: Mesh
	match shape.type:
		"box":
			mesh = BoxMesh.new()
		"sphere":
			mesh = SphereMesh.new()
		"capsule":
			mesh = CapsuleMesh.new()
		"cylinder":
			mesh = CylinderMesh.new()
			shape = {"top_radius": shape.radius, "bottom_radius": shape.radius, "height": shape.height}
		_:
			var surface := SurfaceTool.new()
			surface.begin(Mesh.PRIMITIVE_TRIANGLES)
			surface.set_smooth_group(-1)
			for corner: Vector3 in shape.get("faces", []):
				surface.add_vertex(corner)
			surface.generate_normals()
			return surface.commit()
	for key: String in shape:
		mesh.set(key, shape[key])
	return mesh
