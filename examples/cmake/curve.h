#pragma once

// Reinhard's curve: brings any brightness below 1.
static float4 compress(float4 colour) {
    return colour / (1 + colour);
}
