extends "support/case.gd"
## Nodes under other objects' nodes, as the rules move, copy and remove those.


func test_a_sensors_node_goes_where_its_body_is_put_and_goes_with_it() -> void:
	var ship := body("Ship", box(), {"kind": DYNAMIC, "gravity_scale": 0, "scale": Vector3(-2, 2, 2)})
	var radar: Area3D = add(Area3D.new(), {"name": "Radar", "position": Vector3(1, 0, 0)}, ship)
	add(CollisionShape3D.new(), {"shape": ball()}, radar)
	body("Buoy", ball(), {"kind": DYNAMIC, "gravity_scale": 0, "position": Vector3(0, 50, 2)})
	var rules := Scripted.new(
		func(world: LockjointWorld, _state: LockjointValues, tick: LockjointTick) -> void:
			if tick.number() == 5:
				var turn := FxQuat.from_axis_angle([0, 1, 0], 90)
				world.set_properties(world.find("Ship"), {"position": [0, 50, 0], "rotation": turn})
			elif tick.number() == 30:
				world.remove(world.find("Ship"))
	)
	var game := session(rules)
	var touched := heard(game.touched)
	var removed := heard(game.object_removed)
	check(game.start(LockjointSession.Mode.SYNC_TEST))
	play([game], 20)
	near(radar.global_position, Vector3(0, 50, 2))
	play([game], 70)
	same(touched.map(func(it: Array) -> int: return it[0].kind), [LockjointTouch.ENTERED, LockjointTouch.LEFT])
	same(removed.map(func(it: Array) -> Node: return it[1]), [ship, radar])
	same([ship.visible, radar.visible], [false, false])


func test_a_body_is_still_seen_once_the_one_above_it_has_gone() -> void:
	var post := body("Post", box())
	var pole: Node3D = add(MeshInstance3D.new(), {}, post)
	var sign_board: MeshInstance3D = add(MeshInstance3D.new(), {}, post)
	var lamp := body("Lamp", ball(), {"kind": DYNAMIC, "position": Vector3(3, 0, 0)}, sign_board)
	var rules := Scripted.new(
		func(world: LockjointWorld, _state: LockjointValues, tick: LockjointTick) -> void:
			if tick.number() in [5, 15]:
				world.remove(world.ids()[0])
	)
	var game := session(rules)
	check(game.start())
	play([game], 10)
	same([pole.is_visible_in_tree(), sign_board.layers], [false, 0])
	same([lamp.is_visible_in_tree(), lamp.can_process()], [true, true])
	play([game], 20)
	same([post.visible, lamp.is_visible_in_tree()], [false, false])
	game.stop()
	same([pole.is_visible_in_tree(), sign_board.layers, lamp.is_visible_in_tree()], [true, 1, true])


func test_a_copy_has_a_node_of_its_own_and_the_id_that_other_languages_give_it() -> void:
	var crate := body("Crate", box())
	var copy := func(world: LockjointWorld, ..._rest: Array) -> void:
		if world.tick() == 0:
			world.spawn(world.shape(1), {"data": world.get_property(1, "data"), "position": [5, 0, 0]})
	var rules := Scripted.new(copy)
	rules.on_setup = copy
	var game := session(rules)
	check(game.start())
	play([game], 5)
	same(game.world.ids(), PackedInt64Array([1, 2, 3]))
	same([1, 2, 3].map(func(id: int) -> bool: return game.node_of(id) == crate), [true, false, false])
