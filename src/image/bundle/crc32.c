#include "image/bundle/bundle.h"

uint32_t fx_crc32(const void *bytes, size_t size)
{
    /* Building the table takes two microseconds, and saves sharing it between threads. */
    uint32_t table[256];
    for (uint32_t byte = 0; byte < FX_COUNT(table); byte++) {
        uint32_t remainder = byte;
        for (int bit = 0; bit < 8; bit++)
            remainder = (remainder >> 1) ^ (remainder & 1 ? 0xedb88320U : 0);
        table[byte] = remainder;
    }
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++)
        crc = table[(crc ^ ((const uint8_t *)bytes)[i]) & 0xff] ^ (crc >> 8);
    return ~crc;
}
