@tool
@abstract class_name LockjointSessionSettings
extends Node
## What a [LockjointSession] reads as it starts. The world's settings count only on the host.

const Rows := preload("../nodes/rows.gd")

## The game. Without it there is only physics.
@export var rules: LockjointRules
## The bodies under this node are the level. By default it is the session's parent.
@export var level: Node
## A Lockjoint scene file, whose objects the host adds to the level's.
@export_file("*.json") var scene_file := ""
## What to show for a spawned object, by its name. Any other gets a plain mesh of its shape.
@export var scenes: Dictionary[String, PackedScene] = {}
## How long the drawing of a correction takes to fade by half.
@export_range(0.0, 1.0, 0.001, "suffix:s") var smoothing := 0.05
## Where to write a replay. Without it, one is kept only if a machine desyncs.
@export var record_to := ""
## Whether an error within a tick ends the session.
@export var stops_on_error := true

@export_group("Player")
## What the lobby shows.
@export var player_name := ""
## If not, it waits in the lobby for [method LockjointSession.set_ready].
@export var starts_ready := true
## How many play on this machine.
@export_range(1, 8) var local_players := 1
## The ticks before an input acts. More of them make rollbacks shallower.
@export_range(0, 30) var input_delay := 2

@export_group("Host")
## It starts once this many are ready.
@export_range(1, 64) var players_to_start := 1
## The most players at a time.
@export_range(1, 64) var seats := 8
## The pause before play, in which clients set their clocks. It should be over two round trips.
@export_range(0.0, 20.0, 0.01, "suffix:s") var countdown := 1.0
## It ends after this many ticks, or with 0 never.
@export var ticks := 0

var _world_rows := _table()


func _get_property_list() -> Array[Dictionary]:
	return _world_rows.property_list()


func _get(property: StringName) -> Variant:
	return _world_rows.read(property)


func _set(property: StringName, value: Variant) -> bool:
	return _world_rows.write(self, property, value)


func _property_can_revert(property: StringName) -> bool:
	return _world_rows.has(property)


func _property_get_revert(property: StringName) -> Variant:
	return _world_rows.default(property)


static func _table() -> Rows:
	var rows := Rows.new()
	rows.add(Lockjoint.properties("world"), "world/")
	return rows


func _level() -> Node:
	return level if level else get_parent()


## The scene file's world with the level added, or null if either is refused.
func _bake() -> LockjointWorld:
	var world := LockjointWorld.from_scene_file(scene_file) if scene_file else LockjointWorld.new()
	if world == null:
		return null
	world.set_settings(_world_rows.to_dictionary().get("world", {}))
	var fault := LockjointBaker.bake(_level(), world)
	if fault:
		Lockjoint.refuse(fault)
	return null if fault else world


func _options() -> Dictionary:
	var all := {"game_id": rules.game_id, "rules_version": rules.rules_version}
	for key: String in ["smoothing", "starts_ready", "local_players", "input_delay", "player_name"]:
		all[key] = get(key)
	all.players_to_start = players_to_start
	all.seats = maxi(seats, players_to_start)
	all.countdown = countdown
	if ticks != 0:
		all.ticks = ticks
	if record_to:
		all.record_to = ProjectSettings.globalize_path(record_to)
	return all
