@tool
extends RefCounted
## Finds a level's sites. Every machine finds its own, to mirror the host's objects with.

const Site := preload("site.gd")


static func find_all(level: Node) -> Array[Site]:
	var sites: Array[Site] = []
	for it: Node3D in Site.descend(level).filter(Site.is_body):
		sites.append_array(of_body(it))
	# Godot numbers nameless nodes by when they were made, which differs between machines.
	var numbered := RegEx.create_from_string("@[^/]*")
	var counts: Dictionary[String, int] = {}
	for site in sites:
		var path := numbered.sub(level.get_path_to(site.node), "@", true)
		counts[path] = counts.get(path, 0) + 1
		site.mark = path if counts[path] == 1 else "%s:%d" % [path, counts[path]]
	return sites


## A body's own site, and then one for each surface that cannot be its whole shape.
static func of_body(it: Node3D) -> Array[Site]:
	var own := Site.new()
	own.node = it
	own.body = it
	own.gather(it)
	var sites: Array[Site] = [own]
	var is_alone := own.shapes.size() == 1
	for part: Node3D in own.shapes.duplicate():
		var shape: Variant = part.get("shape")
		var is_terrain := shape is HeightMapShape3D
		if not is_terrain and shape is not ConcavePolygonShape3D:
			continue
		if not is_alone or is_terrain and not Site.pose_of(part).is_equal_approx(Site.pose_of(it)):
			var surface := Site.new()
			surface.node = part
			surface.body = it
			surface.shapes = [part]
			own.shapes.erase(part)
			sites.append(surface)
	return sites
