extends "support/case.gd"
## What the editor shows of the nodes.

const Preview := preload("res://addons/lockjoint/level/preview.gd")


func test_a_body_lists_the_table_of_properties_with_its_units() -> void:
	var listed := _listed(body("Crate", box()))
	for row in Lockjoint.properties("object"):
		check(row.form == "other" or row.name in listed)
	check(listed.has_all(["mass", "friction", "locked_rotation", "layers", "sensor"]))
	says(listed.mass.hint_string, "suffix:kg")


func test_a_joint_lists_only_what_its_type_has() -> void:
	var joint: LockjointJoint3D = add(LockjointJoint3D.new(), {"max": 45})
	check("length" not in _listed(joint))
	joint.type = LockjointJoint3D.Type.ROPE
	check("length" in _listed(joint) and "max" not in _listed(joint))
	same(joint.to_dictionary(), {"type": "rope"})


func test_a_saved_scene_keeps_what_was_changed_and_nothing_else() -> void:
	var crate := body("Crate", box(), {"kind": DYNAMIC, "mass": 7, "locked_rotation": 5})
	add(LockjointJoint3D.new(), {"name": "Rope", "type": LockjointJoint3D.Type.ROPE, "length": 2}, crate).owner = crate
	var copy: LockjointBody3D = add(_saved(crate).instantiate())
	var rope: LockjointJoint3D = copy.get_node("Rope")
	same(copy.to_dictionary(), {"kind": "dynamic", "mass": 7.0, "locked_rotation": [true, false, true]})
	same(rope.to_dictionary(), {"type": "rope", "length": 2.0})


func test_an_instance_can_set_a_property_back_to_its_default() -> void:
	var scene := _saved(body("Crate", box(), {"mass": 7, "friction": 0.75, "restitution": 0.25}))
	var stack := add(Node3D.new(), {"name": "Stack"})
	add(scene.instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE), {"mass": null, "friction": 0.5}, stack).owner = stack
	var copy: LockjointBody3D = add(_saved(stack).instantiate()).get_child(0)
	same(copy.to_dictionary(), {"kind": "static", "restitution": 0.25})


func test_a_gizmo_outlines_its_node_in_its_own_space() -> void:
	var crate := body("Crate", box(1, 2, 3), {"position": Vector3(5, 0, 0), "scale": Vector3(2, 2, 2)})
	near(_size(crate.get_node("Shape")), Vector3(1, 2, 3))
	near(_size(add(LockjointCharacter3D.new(), {"radius": 0.5, "height": 3.0})), Vector3(1, 3, 1), 0.01)
	near(_size(car().get_node("Wheel0")).z, 0.7, 0.01)
	check(_size(add(LockjointJoint3D.new(), {"min": -40, "max": 40}, crate)).y > 0.0)


func test_a_node_warns_of_what_a_session_would_refuse() -> void:
	var crate := body("Crate", box())
	same(crate._get_configuration_warnings(), PackedStringArray())
	var empty: LockjointBody3D = add(LockjointBody3D.new())
	says(empty._get_configuration_warnings(), "no shape")
	var joint: LockjointJoint3D = add(LockjointJoint3D.new(), {"min": 10, "max": -10}, crate)
	says(joint._get_configuration_warnings(), "min")


func _saved(node: Node) -> PackedScene:
	var scene := PackedScene.new()
	var path := "user://%s.tscn" % node.name
	scene.pack(node)
	same(ResourceSaver.save(scene, path), OK)
	return ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)


func _listed(node: Node) -> Dictionary:
	var all := {}
	for property in node.get_property_list():
		if property.usage & PROPERTY_USAGE_EDITOR:
			all[property.name] = property
	return all


func _size(node: Node) -> Vector3:
	var points := Preview.lines(node as Node3D)
	var bounds := AABB(points[0], Vector3.ZERO)
	for point in points:
		bounds = bounds.expand(point)
	return bounds.size
