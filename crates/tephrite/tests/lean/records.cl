typedef struct { float position, speed; int age; } Particle;

kernel void advance(global Particle *all)
{
    Particle own = all[get_global_id(0)];
    own.position += own.speed;
    own.age++;
    all[get_global_id(0)] = own;
}
