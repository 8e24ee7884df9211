// The lists that templates range over, and OpenCL's constants.

#define SIGNED char short int long
#define UNSIGNED uchar ushort uint ulong
#define INTEGERS int uint char uchar short ushort long ulong
#define FLOATS float half double
#define NUMBERS INTEGERS FLOATS
#define WIDTHS 2 3 4 8 16
#define WRITABLE global local private generic
#define READABLE global local constant private generic
#define SHARED global local generic

// Each integer with its least and greatest values.
#define INTEGER_RANGES \
    (char, -128, 127) (short, -32768, 32767) (int, INT_MIN, INT_MAX) (long, LONG_MIN, LONG_MAX) \
    (uchar, 0, 255) (ushort, 0, 65535) (uint, 0, UINT_MAX) (ulong, 0, ULONG_MAX)

// Each float with the bits of its fraction, and the bit pattern of its infinity.
#define FLOAT_FORMATS (float, 23, 0x7f800000) (half, 10, 0x7c00) (double, 52, 0x7ff0000000000000)

#define INT_MAX 2147483647
#define INT_MIN (-2147483647 - 1)
#define UINT_MAX 0xffffffffu
#define LONG_MAX 0x7fffffffffffffffl
#define LONG_MIN (-0x7fffffffffffffffl - 1)
#define ULONG_MAX 0xfffffffffffffffful

#define INFINITY as_float(0x7f800000)
#define NAN as_float(0x7fc00000)
#define HUGE_VALF INFINITY
#define HUGE_VAL as_double(0x7ff0000000000000l)
#define FP_ILOGB0 INT_MIN
#define FP_ILOGBNAN INT_MAX
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#define HALF_MAX 0x1.ffcp15h
#define HALF_MIN 0x1p-14h

#define M_E 2.718281828459045
#define M_E_F 2.718281828459045f
#define M_LOG2E 1.4426950408889634
#define M_LOG2E_F 1.4426950408889634f
#define M_LOG10E 0.4342944819032518
#define M_LOG10E_F 0.4342944819032518f
#define M_LN2 0.6931471805599453
#define M_LN2_F 0.6931471805599453f
#define M_LN10 2.302585092994046
#define M_LN10_F 2.302585092994046f
#define M_PI 3.141592653589793
#define M_PI_F 3.141592653589793f
#define M_PI_2 1.5707963267948966
#define M_PI_2_F 1.5707963267948966f
#define M_PI_4 0.7853981633974483
#define M_PI_4_F 0.7853981633974483f
#define M_1_PI 0.3183098861837907
#define M_1_PI_F 0.3183098861837907f
#define M_2_PI 0.6366197723675814
#define M_2_PI_F 0.6366197723675814f
#define M_2_SQRTPI 1.1283791670955126
#define M_2_SQRTPI_F 1.1283791670955126f
#define M_SQRT2 1.4142135623730951
#define M_SQRT2_F 1.4142135623730951f
#define M_SQRT1_2 0.7071067811865476
#define M_SQRT1_2_F 0.7071067811865476f

#define CLK_LOCAL_MEM_FENCE 1u
#define CLK_GLOBAL_MEM_FENCE 2u
#define CLK_NORMALIZED_COORDS_TRUE 1u
#define CLK_BGRA 0x10b6
#define CLK_FILTER_LINEAR 0x20u
