extends Node3D
## What a test checks with and builds from. Each test has a new one, which is also its level.

const Scripted := preload("scripted.gd")
const DYNAMIC := LockjointBody3D.Kind.DYNAMIC
const GRAVITY := 9.81
const FRAME := 1.0 / 60.0

## What Godot has logged in this test.
var errors: Array[String]


func check(is_right: Variant) -> void:
	same(is_right, true)


func same(actual: Variant, expected: Variant) -> void:
	if typeof(actual) != typeof(expected) or actual != expected:
		push_error("expected %s, but got %s" % [var_to_str(expected), var_to_str(actual)])


## For numbers or vectors, in floats or in fixed point.
func near(actual: Variant, expected: Variant, within := 0.001) -> void:
	var is_number := actual is Fx or actual is float or actual is int
	var gap := Fx.of(actual).sub(expected).abs() if is_number else FxVec3.from(actual).sub(expected).length()
	if gap.greater_than(within):
		push_error("expected %s within %s, but got %s" % [expected, within, actual])


func says(text: Variant, part: String) -> void:
	if part not in str(text):
		push_error("expected '%s' in '%s'" % [part, text])


## Expects errors with this in them, which then do not fail the test.
func logged(part: String) -> void:
	var others := errors.filter(func(error: String) -> bool: return part not in error)
	var is_there := others.size() < errors.size()
	errors.assign(others)
	if not is_there:
		push_error("no error had '%s' in it" % part)


func add(node: Node, properties := {}, parent: Node = self) -> Node:
	for key: String in properties:
		check(node.get_property_list().any(func(listed: Dictionary) -> bool: return listed.name == key))
		node.set(key, properties[key])
	parent.add_child(node)
	return node


func box(x := 1.0, y := 1.0, z := 1.0) -> BoxShape3D:
	var shape := BoxShape3D.new()
	shape.size = Vector3(x, y, z)
	return shape


func ball(radius := 0.5) -> SphereShape3D:
	var shape := SphereShape3D.new()
	shape.radius = radius
	return shape


func body(called: String, shape: Shape3D, properties := {}, parent: Node = self) -> LockjointBody3D:
	var made: LockjointBody3D = add(LockjointBody3D.new(), properties.merged({"name": called}), parent)
	add(LockjointShape3D.new(), {"name": "Shape", "shape": shape}, made)
	return made


## Its top is at a height of 0.
func ground(parent: Node = self) -> LockjointBody3D:
	return body("Ground", box(200, 1, 200), {"position": Vector3(0, -0.5, 0), "friction": 1.0}, parent)


## Of 1,200 kg, with its rear wheels driven.
func car(properties := {}, parent: Node = self) -> LockjointVehicle3D:
	var usual := {"name": "Car", "mass": 1200, "position": Vector3(0, 0.75, 0)}
	var made: LockjointVehicle3D = add(LockjointVehicle3D.new(), properties.merged(usual), parent)
	add(LockjointShape3D.new(), {"shape": box(1.6, 0.4, 3.8)}, made)
	for at in 4:
		var place := Vector3(0.8 if at % 2 else -0.8, -0.4, 1.3 if at < 2 else -1.3)
		add(LockjointWheel3D.new(), {"name": "Wheel%d" % at, "position": place, "driven": at >= 2}, made)
	return made


func baked(ticks := 0) -> LockjointWorld:
	var world := LockjointWorld.new()
	same(LockjointBaker.bake(self, world), "")
	world.step(ticks)
	return world


## The height of whatever is under a point.
func height_at(world: LockjointWorld, x: float, z: float) -> Fx:
	return world.cast_ray([x, 50, z], [0, -1, 0], 100, null).point.y()


## A session that plays only when a test has it play.
func session(rules: LockjointRules = null, settings := {}, level: Node = self) -> LockjointSession:
	var made: LockjointSession = add(LockjointSession.new(), settings, level)
	made.is_automatic = false
	if rules:
		made.rules = add(rules, {}, made)
	return made


## Plays frames until the first session reaches a tick or is over.
func play(sessions: Array[LockjointSession], tick: int) -> void:
	for frame in 600 + 2 * tick:
		if sessions[0].tick >= tick or sessions[0].phase >= LockjointSession.Phase.ENDED:
			return
		for each in sessions:
			each.advance(FRAME)
	push_error("the session stuck at tick %d" % sessions[0].tick)


## A list to which each firing of a signal adds its arguments.
func heard(source: Signal) -> Array[Array]:
	var all: Array[Array] = []
	source.connect(func(...arguments: Array) -> void: all.append(arguments))
	return all
