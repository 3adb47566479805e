@tool
extends RefCounted
## Godot's own physics nodes: what they mean to Lockjoint, and keeping Godot from moving them.

const EVERY_LAYER := 0xFFFFFFFF
const WAS_FROZEN := &"lockjoint_was_frozen"


## Stops Godot's physics from moving a node. Its rays and its mouse picking still find it.
static func hold(node: Node) -> void:
	var rigid := node as RigidBody3D
	if rigid and not rigid.has_meta(WAS_FROZEN):
		rigid.set_meta(WAS_FROZEN, rigid.freeze)
		rigid.freeze_mode = RigidBody3D.FREEZE_MODE_STATIC
		rigid.freeze = true
	elif node is AnimatableBody3D:
		(node as AnimatableBody3D).sync_to_physics = false


## Whether Godot would collide with a node or be bound by it, though a level leaves it out.
static func is_left_out(node: Node) -> bool:
	for kind: String in ["Joint3D", "CollisionPolygon3D", "VehicleWheel3D", "SoftBody3D", "GridMap"]:
		if node.is_class(kind):
			return true
	return node.is_class("CSGShape3D") and node.get("use_collision")


static func properties(body: CollisionObject3D, pose: Transform3D) -> Dictionary:
	# In Godot it is the moving body's mask, or the area's, that decides. In Lockjoint both must agree.
	if body is Area3D:
		return {"sensor": true, "layers": EVERY_LAYER, "mask": body.collision_mask}
	var material: PhysicsMaterial = body.get("physics_material_override")
	var all := {
		"layers": body.collision_layer,
		"friction": material.friction if material else 1.0,
		"restitution": material.bounce if material else 0.0,
	}
	if body is RigidBody3D:
		all.merge(_rigid(body as RigidBody3D, pose))
	elif body is AnimatableBody3D or body is not StaticBody3D:
		all.kind = "kinematic"
	else:
		all.surface_velocity = (body as StaticBody3D).constant_linear_velocity * pose.basis
	return all


static func _rigid(body: RigidBody3D, pose: Transform3D) -> Dictionary:
	if body.get_meta(WAS_FROZEN, body.freeze):
		return {"kind": "kinematic", "mass": body.mass}
	var turns := [body.axis_lock_angular_x, body.axis_lock_angular_y, body.axis_lock_angular_z]
	var all := {
		"kind": "dynamic",
		"mask": body.collision_mask,
		"mass": body.mass,
		"gravity_scale": body.gravity_scale,
		"velocity": body.linear_velocity,
		"angular_velocity": body.angular_velocity * rad_to_deg(1.0),
		"linear_damping": _damping(body.linear_damp, body.linear_damp_mode, "linear"),
		"angular_damping": _damping(body.angular_damp, body.angular_damp_mode, "angular"),
		"can_sleep": body.can_sleep,
		"continuous": body.continuous_cd,
		"locked_position": [body.axis_lock_linear_x, body.axis_lock_linear_y, body.axis_lock_linear_z],
		"locked_rotation": [true, true, true] if body.lock_rotation else turns,
	}
	if body.center_of_mass_mode == RigidBody3D.CENTER_OF_MASS_MODE_CUSTOM:
		all.centre_of_mass = pose.affine_inverse() * body.to_global(body.center_of_mass)
	if body.inertia[body.inertia.min_axis_index()] > 0.0:
		all.inertia = body.inertia
	return all


static func _damping(own: float, mode: RigidBody3D.DampMode, which: String) -> float:
	var everywhere: float = ProjectSettings.get_setting("physics/3d/default_%s_damp" % which)
	return own + everywhere if mode == RigidBody3D.DAMP_MODE_COMBINE else own
