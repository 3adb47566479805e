extends "support/case.gd"
## Bodies and shapes, baked into a world.


func test_a_body_falls_as_theory_says() -> void:
	body("Stone", ball(), {"kind": DYNAMIC, "gravity_scale": 0.5, "velocity": Vector3(2, 0, 0)})
	var world := baked(60)
	near(world.velocity(world.find("Stone")), Vector3(2, -GRAVITY / 2, 0))
	near(world.position(world.find("Stone")), Vector3(2, -GRAVITY / 4, 0), 0.02)


func test_nested_nodes_are_moved_turned_and_scaled() -> void:
	var frame := {"position": Vector3(10, 0, 0), "rotation_degrees": Vector3(0, 90, 0), "scale": Vector3(2, 3, 4)}
	body("Crate", box(), {"kind": DYNAMIC, "density": 10, "position": Vector3(1, 1, 0)}, add(Node3D.new(), frame))
	var world := baked()
	near(world.position(world.find("Crate")), Vector3(10, 3, -2))
	near(world.mass(world.find("Crate")), 10 * 2 * 3 * 4)
	near(world.cast_ray([0, 3, -2], [1, 0, 0], 20, null).distance, 8)


func test_each_solid_has_its_volume() -> void:
	var wedge := ConvexPolygonShape3D.new()
	wedge.points = [Vector3.ZERO, Vector3.RIGHT, Vector3.UP, Vector3.BACK]
	var volumes: Dictionary[Shape3D, float] = {
		ball(): PI / 6, CylinderShape3D.new(): PI / 2, CapsuleShape3D.new(): PI / 4 + PI / 6, wedge: 1.0 / 6
	}
	for shape in volumes:
		body(shape.get_class(), shape, {"kind": DYNAMIC, "density": 1, "scale": Vector3(2, 2, 2)})
	var world := baked()
	for shape in volumes:
		near(world.mass(world.find(shape.get_class())), 8 * volumes[shape])


func test_shapes_under_one_body_are_one_object_with_their_own_materials() -> void:
	var table := body("Table", box(2, 1, 2))
	add(LockjointShape3D.new(), {"shape": box(2, 1, 2), "position": Vector3(2, 0, 0), "friction": 0.0}, table)
	for x: float in [0.0, 2.0]:
		body("Puck", box(0.2, 0.2, 0.2), {"kind": DYNAMIC, "position": Vector3(x, 0.6, 0), "velocity": Vector3.BACK})
	var world := baked(30)
	same(world.ids().size(), 3)
	near(world.velocity(world.ids()[1]), Vector3.ZERO)
	near(world.velocity(world.ids()[2]), Vector3.BACK, 0.01)


func test_a_trimesh_holds_a_ball_up_even_when_mirrored() -> void:
	var shape := PlaneMesh.new().create_trimesh_shape()
	for side: float in [-1.0, 1.0]:
		body("Floor", shape, {"position": Vector3(5 * side, 1, 0), "scale": Vector3(3 * side, 1, 2)})
		body("Ball%d" % side, ball(), {"kind": DYNAMIC, "position": Vector3(7 * side, 2, 1.5)})
	var world := baked(90)
	near(world.position(world.find("Ball1")), Vector3(7, 1.5, 1.5), 0.01)
	near(world.position(world.find("Ball-1")), Vector3(-7, 1.5, 1.5), 0.01)


func test_a_height_map_has_its_heights_beside_another_shape() -> void:
	var map := HeightMapShape3D.new()
	map.map_width = 3
	map.map_data = [0, 1, 2, 3, 4, 5]
	var land := body("Land", box(), {"position": Vector3(0, -10, 0)})
	add(LockjointShape3D.new(), {"shape": map, "position": Vector3(0, 10, 0), "scale": Vector3(4, 2, 6)}, land)
	var world := baked()
	near(height_at(world, 2, -1.5), 2 * (1.5 + 0.75))
	near(height_at(world, -3, 1.5), 2 * (0.25 + 2.25))


func test_a_sheared_box_keeps_its_corners() -> void:
	body("Gem", box(), {"rotation_degrees": Vector3(0, 0, 45)}, add(Node3D.new(), {"scale": Vector3(4, 1, 1)}))
	near(height_at(baked(), sqrt(2.0), 0), sqrt(2.0) / 4)


func test_godots_own_bodies_keep_their_properties() -> void:
	var rubber := PhysicsMaterial.new()
	rubber.bounce = 0.5
	add(CollisionShape3D.new(), {"shape": box(9, 2, 9)}, add(StaticBody3D.new(), {"position": Vector3.DOWN}))
	var given := {"name": "Ball", "mass": 3.0, "position": Vector3(0, 2.5, 0), "physics_material_override": rubber}
	given.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	var rigid := add(RigidBody3D.new(), given)
	add(CollisionShape3D.new(), {"shape": ball()}, rigid)
	add(CollisionShape3D.new(), {"shape": ball(2), "disabled": true}, rigid)
	var world := baked(57)
	near(world.mass(world.find("Ball")), 3)
	# It falls 2 m in 0.64 s, and in half as long again rises a quarter of that.
	near(world.position(world.find("Ball")).y(), 1, 0.03)


func test_godots_moved_bodies_and_frozen_ones_are_kinematic() -> void:
	var frozen := RigidBody3D.new()
	frozen.freeze = true
	for node: Node in [AnimatableBody3D.new(), CharacterBody3D.new(), frozen]:
		add(CollisionShape3D.new(), {"shape": ball()}, add(node))
	var world := baked()
	same(Array(world.ids()).map(world.get_property.bind("kind")), ["kinematic", "kinematic", "kinematic"])


func test_a_godot_bodys_mask_decides_what_it_meets() -> void:
	add(CollisionShape3D.new(), {"shape": box(9, 1, 9)}, add(StaticBody3D.new(), {"collision_layer": 2}))
	for mask: int in [1, 2]:
		var given := {"name": "Mask%d" % mask, "collision_mask": mask, "position": Vector3(2 * mask, 1, 0)}
		add(CollisionShape3D.new(), {"shape": ball()}, add(RigidBody3D.new(), given))
	var world := baked(60)
	check(world.position(world.find("Mask1")).y().less_than(-3))
	near(world.position(world.find("Mask2")).y(), 1, 0.01)


func test_an_area_under_a_moving_body_goes_along_and_senses() -> void:
	var ship := body("Ship", box(), {"kind": DYNAMIC, "gravity_scale": 0, "velocity": Vector3(5, 0, 0)})
	add(
		CollisionShape3D.new(),
		{"shape": ball()},
		add(Area3D.new(), {"name": "Radar", "position": Vector3(0, 3, 0)}, ship)
	)
	body("Buoy", ball(), {"kind": DYNAMIC, "gravity_scale": 0, "position": Vector3(5, 3, 0)})
	var world := baked(60)
	near(world.position(world.find("Radar")), Vector3(5, 3, 0), 0.01)
	same(world.sensed(world.find("Radar")), PackedInt64Array([world.find("Buoy")]))


func test_queries_find_what_geometry_says() -> void:
	ground()
	body("Crate", box(), {"position": Vector3(0, 2, 0), "layers": 2})
	var world := baked()
	var probe := LockjointShape.sphere("0.5")
	same(world.cast_ray_all([0, 5, 0], [0, -1, 0], 9, null).size(), 2)
	same(world.cast_ray([0, 5, 0], [0, -1, 0], 9, {"mask": 1}).object, world.find("Ground"))
	near(world.cast_shape(probe, [0, 5, 0], null, [0, -9, 0], null).distance, 2, 0.01)
	same(world.overlaps(probe, [0, "2.9", 0], null, null), PackedInt64Array([world.find("Crate")]))
	near(world.closest_point([1, 2, 0], 1, null).point, Vector3(0.5, 2, 0))


func test_a_scene_file_adds_its_objects_and_the_session_its_gravity() -> void:
	var stone := body("Stone", ball(), {"kind": DYNAMIC})
	var game := session(null, {"scene_file": "res://tests/data/shelf.json", "world/gravity": Vector3(0, 5, 0)})
	check(game.start())
	play([game], 90)
	near(stone.global_position, Vector3(0, 1, 0), 0.01)
	near(game.node_of(game.world.find("shelf")).global_position, Vector3(0, 2, 0))
