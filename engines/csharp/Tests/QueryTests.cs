namespace Lockjoint.Tests;

internal static class QueryTests
{
    public static void A_ray_meets_the_nearest_surface_that_its_filter_sees()
    {
        using var world = Weightless();
        var (near, far) = (world.AddBall(new(3, 0, 0)), world.AddBall(new(6, 0, 0)));
        far.Layers = 2;
        var hit = world.CastRay(Vec3.Zero, Vec3.UnitX, 10)!.Value;
        Equal((near.Id, false), (hit.Object, hit.Inside));
        Near(2.5, hit.Distance, 1e-4);
        Near(-Vec3.UnitX, hit.Normal, 1e-4);
        Equal(far.Id, world.CastRay(Vec3.Zero, Vec3.UnitX, 10, new() { Except = near.Id })?.Object);
        Equal(far.Id, world.CastRay(Vec3.Zero, Vec3.UnitX, 10, new() { Mask = 2 })?.Object);
        Equal(true, world.CastRay(near.Position, Vec3.UnitX, 10)?.Inside);
        Equal(null, world.CastRay(Vec3.Zero, Vec3.UnitX, 2));
    }

    public static void A_list_fills_what_room_it_has_and_counts_everything()
    {
        using var world = Weightless();
        var ids = Enumerable.Range(1, 3).Select(at => world.AddBall(new(2 * at, 0, 0)).Id).ToList();
        var hits = new Hit[3];
        Equal(3, world.CastRayAll(Vec3.Zero, Vec3.UnitX, 10, null, hits.AsSpan(0, 2)));
        Sequence([ids[0], ids[1], ObjectId.None], hits.Select(hit => hit.Object));
        var poses = new ObjectPose[world.GetPoses([])];
        world.GetPoses(poses);
        Sequence(ids.Select(id => new ObjectPose { Object = id, Pose = world[id].Pose }), poses);
    }

    public static void Shapes_and_points_find_a_ball_where_it_is()
    {
        using var world = Weightless();
        var ball = world.AddBall(new(3, 0, 0));
        Near(2, world.CastShape(Ball, Pose.Identity, Vec3.UnitX, 10)!.Value.Distance, 0.01);
        Near(new Vec3(3, 0.5m, 0), world.ClosestPoint(new(3, 4, 0), 10)!.Value.Point, 1e-4);
        var found = new ObjectId[1];
        Equal(0, world.Overlap(Ball, new(new(1.9m, 0, 0)), null, found));
        Equal((1, ball.Id), (world.Overlap(Ball, new(new(2.1m, 0, 0)), null, found), found[0]));
    }

    public static void A_mesh_has_a_material_for_each_triangle()
    {
        using var world = new World();
        Vec3[] corners = [new(0, 1, 0), new(0, 1, 4), new(4, 1, 0), new(4, 1, 4)];
        Material[] materials = [new() { Name = "ice", Friction = 0 }, new() { Name = "mud" }];
        var surface = new Surface { Materials = materials, Indices = [1, 0] };
        using var mesh = Shape.Mesh(corners, [0, 1, 2, 2, 1, 3], surface);
        var ground = world[world.Spawn(new() { Shape = mesh })];
        Material Under(Fx at) => ground.GetMaterial(world.CastRay(new(at, 5, at), -Vec3.UnitY, 10)!.Value.Piece);
        Equal(("mud", null), (Under(1).Name, Under(1).Friction));
        Equal(("ice", Fx.Zero), (Under(3).Name, Under(3).Friction));
        Refused(Status.Invalid, () => Shape.Mesh(corners, [0, 1, 9]));
    }

    public static void A_heightfield_is_as_high_as_its_heights()
    {
        using var world = new World();
        using var slope = Shape.Heightfield([0, 2, 0, 2], 2, 4, 4);
        world.Spawn(new() { Shape = slope });
        Near(1.5, world.CastRay(new(1, 5, 0.5m), -Vec3.UnitY, 10)!.Value.Point.Y, 1e-3);
    }

    public static void A_resting_ball_presses_with_its_weight()
    {
        using var world = new World(new Settings { Sleep = false });
        var (floor, ball) = (world.AddFloor(), world.AddBall(new(0, 0.5m, 0)));
        world.Step();
        var touches = new Touch[1];
        Equal(1, world.GetTouches(touches));
        Equal((floor, ball.Id, TouchKind.Began), (touches[0].A, touches[0].B, touches[0].Kind));
        world.Step(60);
        var contacts = new Contact[1];
        Equal(1, world.GetContacts(contacts));
        Near(2 * 9.81 / 60, contacts[0].Impulse, 0.005);
        Near(Vec3.UnitY, contacts[0].Normal, 1e-4);
    }
}
