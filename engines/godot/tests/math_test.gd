extends "support/case.gd"
## The fixed-point types.


func test_every_sum_has_the_bits_that_rust_gives() -> void:
	var lines := FileAccess.get_file_as_string("res://.vectors").split("\n", false)
	check(lines.size() > 10000)
	for line in lines:
		var sides := line.split(" = ")
		var words := sides[0].split(" ")
		var given: Array[Fx] = []
		for word in words.slice(1):
			given.append(Fx.from_bits(word.to_int()))
		same("%s = %s" % [sides[0], _bits(_work_out(words[0], given))], line)


func test_a_number_comes_from_an_int_a_decimal_or_a_ratio() -> void:
	same(Fx.of(3).bits(), 3 << 32)
	same(Fx.of("-0.25").bits(), -(1 << 30))
	same(Fx.of(0.5).bits(), 1 << 31)
	same(Fx.ratio(3, 4).bits(), 3 << 30)
	same(Fx.of("-2.75").to_int(), -2)
	same(str(Fx.of("1.5").min(2).max(1)), "1.5")
	check(Fx.of(1).less_than("1.5") and Fx.of(2).greater_than(1) and not Fx.of(1).equals(2))


func test_rotations_agree_with_godots() -> void:
	var degrees := Vector3(20, -75, 130)
	var turn := Quaternion.from_euler(degrees * deg_to_rad(1.0))
	near(FxQuat.from_euler(degrees).rotate([1, 2, 3]), turn * Vector3(1, 2, 3))
	near(FxQuat.from(turn).inverse().rotate([1, 2, 3]), turn.inverse() * Vector3(1, 2, 3))


func test_what_is_not_a_number_is_refused() -> void:
	for value: Variant in ["half", NAN, INF, 1e30, 1 << 40, null, Vector2.ONE, self]:
		check(not Lockjoint.attempt(func() -> void: Fx.of(value)).is_empty())
	says(Lockjoint.attempt(func() -> void: FxVec3.from([1, 2])), "three numbers")


func test_a_random_int_depends_only_on_its_seed() -> void:
	var seen := {}
	for from in 200:
		seen[Lockjoint.random(from, 6)] = true
		same(Lockjoint.random(from, 6), Lockjoint.random(from, 6))
	check(seen.size() == 6 and seen.has_all(range(6)))


func _work_out(operation: String, given: Array[Fx]) -> Variant:
	if given.size() <= 2:
		return given[0].callv(operation, given.slice(1))
	var first := FxVec3.from(given.slice(0, 3))
	var sums: Dictionary[String, Callable] = {
		"dot": func() -> Fx: return first.dot(given.slice(3)),
		"cross": func() -> FxVec3: return first.cross(given.slice(3)),
		"scale": func() -> FxVec3: return first.mul(given[3]),
		"length": first.length,
		"normalize": first.normalized,
		"from_axis_angle": func() -> FxQuat: return FxQuat.from_axis_angle(first, given[3]),
		"from_euler": func() -> FxQuat: return FxQuat.from_euler(first),
		"quat_mul": func() -> FxQuat: return _rotation(given).mul(_rotation(given.slice(4))),
		"rotate": func() -> FxVec3: return _rotation(given).rotate(given.slice(4)),
	}
	return sums[operation].call()


func _rotation(parts: Array[Fx]) -> FxQuat:
	return FxQuat.of(parts[0], parts[1], parts[2], parts[3])


func _bits(result: Variant) -> String:
	var parts := [result]
	if result is FxVec3:
		var vector: FxVec3 = result
		parts = [vector.x(), vector.y(), vector.z()]
	elif result is FxQuat:
		var turn: FxQuat = result
		parts = turn.parts()
	return " ".join(parts.map(func(part: Fx) -> String: return str(part.bits())))
