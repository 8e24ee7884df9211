// A ray tracer in plain C: structs, pointers into a constant table, a null pointer for "nothing hit".
//
//     tephrite run examples/raytracer.cl picture=zeros:960x540 --save picture=spheres.png

typedef struct {
    float3 centre, colour;
    float radius, shine;
} Sphere;

typedef struct {
    float3 origin, direction;
} Ray;

// The first is so large that it serves as the ground.
constant Sphere scene[] = {
    {(float3)(0, -1000, 0), (float3)(0.55f, 0.53f, 0.5f), 1000, 0.08f},
    {(float3)(0, 1, 0), (float3)(0.02f, 0.02f, 0.025f), 1, 0.55f},
    {(float3)(-1.9f, 0.7f, -0.5f), (float3)(0.85f, 0.16f, 0.03f), 0.7f, 0.06f},
    {(float3)(1.7f, 0.55f, -0.9f), (float3)(0.05f, 0.3f, 0.55f), 0.55f, 0.1f},
    {(float3)(-0.6f, 0.3f, -1.8f), (float3)(0.9f, 0.65f, 0.1f), 0.3f, 0.2f},
    {(float3)(0.55f, 0.2f, -2.1f), (float3)(0.2f, 0.5f, 0.15f), 0.2f, 0.1f},
    {(float3)(3.2f, 1.1f, 2.5f), (float3)(0.8f, 0.78f, 0.75f), 1.1f, 0.04f},
};
#define SPHERES (sizeof scene / sizeof *scene)
#define SUN normalize((float3)(-0.6f, 0.75f, -0.45f))

// The first sphere on the ray, or null. Its distance is stored unless `distance` is null.
constant Sphere *first_hit(Ray ray, float *distance)
{
    constant Sphere *nearest = 0;
    float least = INFINITY;
    for (constant Sphere *sphere = scene; sphere < scene + SPHERES; sphere++) {
        float3 offset = sphere->centre - ray.origin;
        float along = dot(offset, ray.direction);
        float inside = along * along - dot(offset, offset) + sphere->radius * sphere->radius;
        float entry = along - sqrt(fmax(inside, 0));
        if (inside > 0 && entry > 0 && entry < least) {
            least = entry;
            nearest = sphere;
        }
    }
    if (distance)
        *distance = least;
    return nearest;
}

float3 sky(float3 direction)
{
    float3 glow = pown(fmax(dot(direction, SUN), 0), 200) * (float3)(30, 26, 20);
    return mix((float3)(0.95f, 0.85f, 0.75f), (float3)(0.2f, 0.4f, 0.8f), sqrt(fmax(direction.y, 0))) + glow;
}

// How much of the sky the spheres leave visible from a point.
float openness(float3 point, float3 normal)
{
    float open = 1;
    for (size_t i = 1; i < SPHERES; i++) {
        float3 offset = scene[i].centre - point;
        open *= 1 - fmax(dot(normal, normalize(offset)), 0) * scene[i].radius * scene[i].radius / dot(offset, offset);
    }
    return open;
}

float3 trace(Ray ray)
{
    float3 light = 0;
    float weight = 1, distance;
    for (int bounce = 0; bounce < 4; bounce++) {
        constant Sphere *sphere = first_hit(ray, &distance);
        if (!sphere)
            return light + weight * sky(ray.direction);

        float3 point = ray.origin + distance * ray.direction, normal = normalize(point - sphere->centre);
        point += 0.002f * normal;
        float3 colour = sphere->colour;
        if (sphere == scene && ((int)floor(point.x) + (int)floor(point.z)) & 1)
            colour *= 0.45f;
        float sunlight = first_hit((Ray){point, SUN}, 0) ? 0 : fmax(dot(normal, SUN), 0);
        colour *= sunlight * (float3)(1, 0.9f, 0.75f) + openness(point, normal) * (float3)(0.25f, 0.3f, 0.4f);

        float facing = -dot(normal, ray.direction), reflected = mix(sphere->shine, 1, pown(1 - facing, 5));
        light += weight * (1 - reflected) * colour;
        weight *= reflected;
        ray = (Ray){point, ray.direction + 2 * facing * normal};
    }
    return light;
}

kernel void render(global float3 *picture)
{
    size_t x = get_global_id(0), y = get_global_id(1);
    float2 size = (float2)(get_global_size(0), get_global_size(1));
    float3 sum = 0;
    for (int sample = 0; sample < 9; sample++) {
        float2 view = ((float2)(x + sample % 3 / 3.0f, y + sample / 3 / 3.0f) - size / 2) / size.y;
        Ray ray = {(float3)(0, 1.5f, -7), normalize((float3)(view.x, -view.y - 0.2f, 1.75f))};
        sum += fmin(trace(ray), 1.0f);
    }
    picture[y * get_global_size(0) + x] = sqrt(sum / 9);
}
