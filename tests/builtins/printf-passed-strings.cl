// A `%s` finds its literal through calls, tables and variables in memory.
// flags:
// flags: --constant-buffer-from 0
// run: --global 1 which=1
// prints: start green
// prints: blue lue
// prints: right (?)

constant char *constant colours[] = {"red", "green", "blue"};

__attribute__((noinline)) void say(constant char *first, constant char *second) { printf("%s %s\n", first, second); }

kernel void print(int which)
{
    constant char *sides[2] = {"left", "right"};
    say("start", colours[which]);
    say(colours[which + 1], which ? "blue" + 1 : "none");
    say(sides[which], colours[0] + which);
}
