namespace Lockjoint.Tests;

internal static class StateTests
{
    public static void Each_kind_of_value_comes_back()
    {
        using var state = new State();
        state["flag"] = true;
        state["count"] = long.MinValue;
        state["speed"] = Fx.Pi;
        state["goal"] = new Vec3(1, 2, 3);
        state["ball"] = new ObjectId(ulong.MaxValue);
        state["名前"] = "Zoë 🎱";
        state["deck"] = new byte[] { 0, 255, 0 };
        Equal((true, long.MinValue), (state.GetBoolean("flag"), state.GetInteger("count")));
        Equal(Fx.Pi, state.GetNumber("speed"));
        Equal((new Vec3(1, 2, 3), new ObjectId(ulong.MaxValue)), (state.GetVector("goal"), state.GetObject("ball")));
        var keys = Enumerable.Range(0, state.CountKeys()).Select(state.GetKey).ToList();
        Sequence(["ball", "count", "deck", "flag", "goal", "speed", "名前"], keys);
        string[] shown =
            [$"object {ulong.MaxValue}", $"{long.MinValue}", "00-FF-00", "true", "[1, 2, 3]", "3.1415926537", "Zoë 🎱"];
        Sequence(shown, keys.Select(key => state[key].ToString()));
    }

    public static void A_key_that_is_missing_or_of_another_kind_is_named()
    {
        using var state = new State { ["lives"] = 3 };
        Refused(Status.Invalid, () => state.GetNumber("lives"), "lives");
        Refused(Status.Invalid, () => state.GetBytes("lives", []), "lives");
        state.Remove("lives");
        Equal((ValueKind.None, 0), (state["lives"].Kind, state.CountKeys()));
        Refused(Status.NotFound, () => state.GetInteger("lives"), "lives");
        Refused(Status.NotFound, () => state.GetBytes("lives", []), "lives");
        Throws<ArgumentNullException>(() => state[null!] = 1);
    }

    public static void Bytes_are_copied_as_far_as_they_fit()
    {
        using var state = new State();
        state.SetBytes("deck", [1, 2, 3]);
        var room = new byte[3];
        Equal(3, state.GetBytes("deck", room.AsSpan(0, 2)));
        Sequence<byte>([1, 2, 0], room);
    }

    // There is more of it than a thread remembers, and it is of every length around the longest that it does.
    public static void Much_text_comes_back_unmixed()
    {
        using var state = new State();
        for (var at = 0; at < 5000; at++)
        {
            var text = $"{at}é".PadRight(at % 140, 'x');
            state["text"] = text;
            Equal(text, state["text"].Text);
        }
    }

    public static void An_input_reads_as_zeros_past_its_length()
    {
        var input = new Input([1, 2]);
        Equal((2, 0x0201L, (byte)0), (input.Length, input.As<long>(), input[255]));
        Equal(Vec3.UnitZ, Input.From(Vec3.UnitZ).As<Vec3>());
        True(input == Input.From((ushort)0x0201) && input != new Input([1, 2, 0]) && input != new Input([1, 3]));
        var copy = new byte[3];
        input.CopyTo(copy);
        Sequence<byte>([1, 2, 0], copy);
        Throws<ArgumentOutOfRangeException>(() => _ = input[256]);
        Throws<ArgumentOutOfRangeException>(() => _ = input[-1]);
        Throws<ArgumentException>(() => _ = new Input(new byte[257]));
        Throws<ArgumentException>(() => input.As<JointDef>());
    }
}
