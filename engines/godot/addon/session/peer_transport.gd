class_name LockjointPeerTransport
extends LockjointTransport
## Carries a session over a [MultiplayerPeer] that nothing else uses. The host is its server.

var _link: MultiplayerPeer
var _connected: Dictionary[int, bool] = {}
## Reliable packets that were sent before a client had connected.
var _early: Array[PackedByteArray] = []


func _init(link: MultiplayerPeer) -> void:
	_link = link
	_link.peer_disconnected.connect(_forget)


func _send(peer: int, bytes: PackedByteArray, is_reliable: bool) -> void:
	var status := _link.get_connection_status()
	if status == MultiplayerPeer.CONNECTION_CONNECTING and is_reliable:
		_early.append(bytes)
	if status != MultiplayerPeer.CONNECTION_CONNECTED or _is_host() and not _connected.get(peer):
		return
	_link.set_target_peer(peer if _is_host() else MultiplayerPeer.TARGET_PEER_SERVER)
	_link.transfer_mode = (
		MultiplayerPeer.TRANSFER_MODE_RELIABLE if is_reliable else MultiplayerPeer.TRANSFER_MODE_UNRELIABLE
	)
	# Some kinds of peer report every packet as reliable, so a first byte says which it was.
	_link.put_packet(PackedByteArray([int(is_reliable)]) + bytes)


func _receive() -> Array:
	if _link.get_connection_status() == MultiplayerPeer.CONNECTION_DISCONNECTED:
		return []
	if _link.get_available_packet_count() == 0:
		_link.poll()
	if _link.get_connection_status() != MultiplayerPeer.CONNECTION_CONNECTED:
		return []
	for bytes in _early:
		_send(0, bytes, true)
	_early.clear()
	while _link.get_available_packet_count() > 0:
		var peer := _link.get_packet_peer()
		var bytes := _link.get_packet()
		if bytes and (_is_host() or peer == MultiplayerPeer.TARGET_PEER_SERVER):
			if _connected.get_or_add(peer, true):
				return [peer if _is_host() else 0, bytes.slice(1), bytes[0] == 1]
	return []


func _is_host() -> bool:
	return _link.get_unique_id() == MultiplayerPeer.TARGET_PEER_SERVER


func _forget(peer: int) -> void:
	_connected[peer] = false
