class_name LossyTransport
extends LockjointTransport
## One end of a network in which a packet takes 5 frames, and one unreliable packet in 7 is lost.

const DELAY_FRAMES := 5

var lost := 0
## The test counts it up.
var frame := 0

var _peers: Array[WeakRef] = []
## What its peers know it as.
var _number := 0
var _sent := 0
## Each is the frames that its end has to reach, and a packet.
var _inbox: Array[Array] = []


## Makes a guest's end, if this is the host's.
func connect_guest() -> LossyTransport:
	var guest := LossyTransport.new()
	guest._number = _peers.size()
	guest._peers.append(weakref(self))
	_peers.append(weakref(guest))
	return guest


func _send(peer: int, bytes: PackedByteArray, is_reliable: bool) -> void:
	var other: LossyTransport = _peers[peer].get_ref()
	_sent += 1
	if not is_reliable and _sent % 7 == 0:
		lost += 1
	elif other:
		other._inbox.append([other.frame + DELAY_FRAMES, [_number, bytes, is_reliable]])


func _receive() -> Array:
	return _inbox.pop_front()[1] if _inbox and _inbox[0][0] <= frame else []
