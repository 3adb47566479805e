@abstract class_name LockjointTransport
extends RefCounted
## Carries a session's packets by a game's own means. See [method LockjointSession.start_over].
##
## A client's one peer is 0. A host's transport gives each connection a number of its own, from 0.

## Sends a packet without waiting. Reliable ones must arrive once each and in order.
@abstract func _send(peer: int, bytes: PackedByteArray, is_reliable: bool) -> void

## The next packet that has come, as [code][peer, bytes, is_reliable][/code], or [code][][/code].
@abstract func _receive() -> Array
