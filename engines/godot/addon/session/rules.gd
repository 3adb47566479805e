class_name LockjointRules
extends Node
## A game's rules. Extend it, and give the node to a [LockjointSession].
##
## A tick may be played many times, and a host plays two copies of the game. So all that the rules
## remember belongs in the state or the world that they are given, and never in a member or a node.

## Machines play together only if this and the version are the same.
@export var game_id := "game"
## Raise it when the rules change.
@export var rules_version := 1


## Runs once, on the host, after the level is baked. Floats are taken here.
## A guest that has taken over runs it for its first new round, with a copy of the session's config.
func _setup(_world: LockjointWorld, _state: LockjointValues, _config: LockjointValues) -> void:
	pass


## What one of this machine's players is doing, in up to 256 bytes.
## It runs once for each tick, and may read [Input] and anything else.
func _read_input(_player: int, _tick_number: int) -> PackedByteArray:
	return []


## Plays a tick. The world is stepped when it returns.
func _tick(_world: LockjointWorld, _state: LockjointValues, _now: LockjointTick) -> void:
	pass


## A remote player's next input, from their last, which may be empty.
func _guess(last: PackedByteArray) -> PackedByteArray:
	return last


## Why a command is refused, or "" to allow it.
func _veto(
	_world: LockjointWorld, _state: LockjointValues, _config: LockjointValues, _player: int, _command: PackedByteArray
) -> String:
	return ""
